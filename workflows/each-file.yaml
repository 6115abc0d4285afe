# yaml-language-server: $schema=workflow.schema.json
description: Put one prompt to a site about each of many files, and collect the answers.
args:
  prompt: { required: true, description: What to ask about each file }
  files: { required: true, type: files, description: 'Files or globs; each file is attached to a round of its own' }
  provider: { description: The site }
  model: { description: Its model }
  out: { description: "A folder for the answers, each under its number and its file's name" }
steps:
  - each: '%{files}'
    as: file
    limit: 8
    collect: answers
    steps:
      - tool: ask
        name: ask about the file
        args: { prompt: '%{prompt}', file: '%{file}', provider: '%{provider}', model: '%{model}' }
        retry: 1
        as: answer
      - if: { all: ['%{out}', '%{answer}'] }
        tool: result
        name: save the answer
        args: { id: '%{answer.id}', output: '%{out}/%{_iteration}-%{file|name}.md' }
      - yield: { file: '%{file}', answer: '%{answer}' }
output: '%{answers}'
