# yaml-language-server: $schema=workflow.schema.json
description: Have a site review your work, wait for your revision, and repeat until PASS, BLOCKED or the limit.
args:
  request: { required: true, description: 'What to review: its state, the open question and what you propose' }
  files: { type: list, description: 'Globs of the evidence, packed afresh for each review' }
  rounds: { default: 3, description: The most reviews }
  provider: { description: The site }
  model: { description: Its model }
  effort: { description: How hard it thinks }
  out: { description: A folder for each review's answer and receipt }
steps:
  - set:
      rules: >-
        Act as a reviewer. List the concrete corrections that are needed. End with one line: "VERDICT: PASS" if none is,
        "VERDICT: REVISE" if some are, or "VERDICT: BLOCKED" if a person must decide something first.
      review: null
      changes: null
  - repeat: '%{rounds}'
    name: review until PASS or BLOCKED
    until: { not: { value: '%{verdict}', equals: REVISE } }
    steps:
      - if: '%{_index}'
        name: if it has been reviewed before
        then:
          - input: "%{review}\n\nRevise the work, then say what has changed."
            name: wait for the revision
            as: changes
          - tool: follow
            name: review the revision
            args:
              id: '%{review.id}'
              prompt: "What has changed since your last review:\n\n%{changes}\n\n%{rules}"
              files: '%{files}'
            as: review
        else:
          - tool: ask
            name: review
            args:
              prompt: "%{request}\n\n%{rules}"
              files: '%{files}'
              provider: '%{provider}'
              model: '%{model}'
              effort: '%{effort}'
            as: review
      - if: '%{out}'
        tool: result
        name: save the review
        args: { id: '%{review.id}', output_dir: '%{out}/round-%{_iteration}' }
      # Only the last verdict counts, and an answer with none is no pass.
      - set: { verdict: REVISE, reviews: '%{_iteration}' }
      - if: { value: '%{review}', matches: '(^|\n)\W*VERDICT\W*PASS\b(?![^]*\n\W*VERDICT)' }
        set: { verdict: PASS }
      - if: { value: '%{review}', matches: '(^|\n)\W*VERDICT\W*BLOCKED\b(?![^]*\n\W*VERDICT)' }
        set: { verdict: BLOCKED }
  - if: { value: '%{verdict}', equals: REVISE }
    set: { verdict: MAX_ROUNDS }
output: { verdict: '%{verdict}', reviews: '%{reviews}', review: '%{review}', round_id: '%{review.id}' }
