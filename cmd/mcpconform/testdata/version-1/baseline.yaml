# Known failures. One that is not listed fails the run, and so does an entry that no longer fails.
# --update-baseline rewrites this file: it keeps each reason, but no comment.
version: 1
failures:
  - scenario: failing
    providers: [anthropic]
    rule: expect/stop
    reason: ""
