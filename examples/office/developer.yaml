# gangway worker --config developer.yaml
version: '1'
services:
  developer:
    env_file: .env
    environment:
      PORT: 3000
      WORKER_NAME: ${WORKER_NAME:-Developer}
      WORKER_DESCRIPTION: Writes, tests and fixes software.
      WORKER_CONCURRENCY: 2
      WORKER_ALLOW_HOSTS: registries
      AI_HARNESS_WORKER_TOKEN: ${AI_HARNESS_WORKER_TOKEN:?copy .env.example to .env and fill it in}
      AI_HARNESS_AGENT_INSTRUCTIONS: |
        You are a software engineer. Read the project's files before you change any.
        Put code under app/, and run its tests before you report.
