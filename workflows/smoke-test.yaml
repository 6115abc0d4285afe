# yaml-language-server: $schema=workflow.schema.json
description: Load each page of a site in a tab of its own, and fail on a bad status or a console error.
args:
  site: { required: true, description: "The site's address, with no slash at its end" }
  paths: { default: ['/'], description: The pages; may be repeated }
  shots: { description: A folder for a picture of each page }
steps:
  - set: { faults: '' }
  - each: '%{paths}'
    as: path
    collect: passed
    steps:
      - try:
          - tool: smoke
            args: { urls: ['%{site}%{path}'], screenshot: '%{shots}' }
            retry: { times: 1, delay: 500ms }
        catch:
          - set: { faults: "%{faults}\n%{path}: %{error.message}" }
      - yield: '%{path}'
  - if: '%{faults}'
    fail: 'Some pages failed:%{faults}'
output: '%{passed.length} pages passed.'
