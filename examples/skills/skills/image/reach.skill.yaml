version: 1.0.0
tools:
  generate:
    description: Make a picture from a description, and save it in the workspace.
    input:
      type: object
      properties:
        prompt: { type: string }
        size: { enum: [1024x1024, 1536x1024, 1024x1536], default: 1024x1024 }
      required: [prompt]
    module: generate.ts
    # For another OpenAI-compatible endpoint, change these two.
    env: { BASE_URL: "https://api.openai.com/v1", MODEL: gpt-image-1 }
    hosts: [api.openai.com]
    secrets: [IMAGE_API_KEY]
    workspace: write
    effect: external
    timeout: 180
    tests:
      - name: saves the picture
        args: { prompt: A red square }
        stub: { body: { data: [{ b64_json: aGVsbG8= }] } }
        expect: { path: images/2cf24dba5fb0.png, bytes: 5 }
      - name: passes on a refusal
        args: { prompt: A red square }
        stub: { status: 429, body: { error: { message: Out of credit } } }
        fails: Out of credit
