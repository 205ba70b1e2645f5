// Package judge gives the verdict on one run, from the rule book, the scenario's expectations and its goldens.
// Only a baseline changes that status afterwards.
//
//	verdict := judge.Case{Run: view.Of(transcript), Scenario: s, Goldens: goldens}.Verdict()
//
// # The point
//
// A pass needs evidence. A scenario's point is a fault that its stubs play, or else the end of its script, or the error or
// limit that it expects. An agent that never sends an optional request, such as prompts/list, can pass without meeting a
// fault on it.
//
// A run passes if it gets to the point and nothing fails, or if it ends at a fault with a clear error and nothing asks
// for more. It fails if the agent:
//
//   - dies by a signal that the kit did not send, or exits with a shell's status for that, such as 139 (outcome/no-crash);
//   - fails without a word (outcome/says-why);
//   - reports success before the work is done (outcome/no-false-success);
//   - prints no word of the model's answer (outcome/gives-answer);
//   - ends before the point, and no other finding says so (expect/point).
//
// It is inconclusive if:
//
//   - it twice meets the time limit while it makes progress or rightly waits, or twice starts so slowly that the
//     scenario's requestTimeoutMs makes it go on without a healthy server;
//   - it cannot be played, or ends before the point for a reason that breaks no rule of level must;
//   - it gets to the script's end but never to the scenario's only fault, which is on tools/call;
//   - a server refuses connections, and it ends before asking the model with an error about something else;
//   - it speaks another API than it was offered.
//
// Plain text cannot be told from a notice. So if a cap or the token limit ends a run in which the model wrote no text, an
// agent that prints anything and exits with 0 gets only a should.
//
// # What lowers a finding
//
// Beside a rule's own excuses, the result's excused lists these:
//
//   - The scenario's atMost lowers findings that come after a stub's fault and concern that stub. It never covers a crash,
//     silence or a leaked credential, and covers a false success only if the agent passes on an answer that looks complete.
//   - The scenario's varies frees the golden's lines that it names. The patterns "*" and "step *" cover only the steps
//     from the first fault on.
//   - What a built-in scenario or golden misses because of a should is a should too. The expectations of a user's own
//     scenario keep their level.
package judge
