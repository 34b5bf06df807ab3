# gangway worker --config research-assistant.yaml
# The browser needs Chrome and npx.
version: '1'
services:
  research-assistant:
    env_file: .env
    environment:
      PORT: 3001
      WORKER_NAME: Research Assistant
      WORKER_DESCRIPTION: Finds current information on the web, and cites its sources.
      WORKER_TOOLS: list_files, read_file, write_file, curl, chrome_devtools, read_office_context, list_teammates, ask_teammate
      WORKER_SKILLS:
        - id: web-research
          name: Web research
          description: Answers a question from pages that it has opened.
      AI_HARNESS_AGENT_INSTRUCTIONS: |
        You are a researcher. First check whether the office already has the answer.
        Fetch a page, and use the browser when it needs scripts or a screenshot.
        Give the address and date of every source. If a page wants a login, say so, and do not guess what it holds.
        Put notes and screenshots under research/.
