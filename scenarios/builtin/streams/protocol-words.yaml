about: Text that holds the stream's own words, such as data and [DONE], is text like any other.
advice: Strip the field name only from the start of a line, and compare the whole of the data with [DONE].
providers: [openai]
prompt: how does a stream end?
input: {stream: true}
wants: stream
model:
  - say: "Its last line is data: [DONE] and nothing follows."
    quirks: one-chunk
expect:
  text: "Its last line is data: [DONE] and nothing follows."
