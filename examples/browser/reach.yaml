# An agent that drives Chromium. From this folder:
#   python3 -m http.server 8000 --bind 127.0.0.1 &
#   reach run "Open http://127.0.0.1:8000 and find out where order A-1042 is."
mcpServers:
  playwright:
    command: npx
    args: ["@playwright/mcp", --headless, --isolated, --executable-path, "${CHROMIUM:-/usr/bin/chromium}"]
    trust: true
    # Opening a page runs unasked, unless the model made up its address. Typing and clicking still ask.
    effects: { browser_navigate: read }
agents:
  browser:
    instructions: Use the browser. Take a snapshot to see the page, and act on the elements that it names.
    tools:
      - playwright__browser_navigate
      - playwright__browser_snapshot
      - playwright__browser_type
      - playwright__browser_click
