# Three skills, one folder each. From this folder:
#   reach skills list
#   reach run "How warm is it in Hangzhou?"
skills:
  # Only a trusted skill may call a tool that writes files `external` rather than `dangerous`.
  - { path: skills, trust: [image] }
secrets:
  IMAGE_API_KEY: ${OPENAI_API_KEY:-not-set}
network:
  trusted: [api.open-meteo.com, geocoding-api.open-meteo.com]
