# yaml-language-server: $schema=workflow.schema.json
description: Put one prompt to several sites, and have another compare their answers.
args:
  prompt: { required: true, description: What to ask }
  providers: { default: 'chatgpt,claude,gemini', description: 'The sites, with commas between them' }
  judge: { default: chatgpt, description: The site that compares the answers }
  quorum: { type: number, description: How many answers are enough }
  files: { type: list, description: Globs of the files to pack with the prompt }
steps:
  - tool: ask
    name: ask the panel and its judge
    args: { prompt: '%{prompt}', provider: '%{providers}', judge: '%{judge}', quorum: '%{quorum}', files: '%{files}' }
