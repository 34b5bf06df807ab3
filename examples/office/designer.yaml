# gangway worker --config designer.yaml
version: '1'
services:
  designer:
    env_file: .env
    environment:
      PORT: 3002
      WORKER_NAME: Designer
      WORKER_DESCRIPTION: Designs pages, and makes logos and illustrations.
      WORKER_TOOLS: list_files, read_file, write_file, generate_image, read_office_context
      WORKER_SKILLS:
        - id: visual-design
          name: Visual design
          description: Makes images and page mock-ups from a brief.
      PROVIDER_NAME: openrouter
      PROVIDER_URL: https://openrouter.ai/api/v1
      PROVIDER_MODEL: ${DESIGNER_MODEL:-anthropic/claude-sonnet-4.5}
      PROVIDER_API_KEY: ${OPENROUTER_API_KEY:?the designer needs an OpenRouter key}
      OPENROUTER_IMAGE_MODEL: openai/gpt-image-2
      AI_HARNESS_AGENT_INSTRUCTIONS: |
        You are a visual designer. Make bitmaps with generate_image, and write vector art and mock-ups yourself.
        Put everything under designs/, and say in your report where each piece should be used.
