version: 1.0.0
tools:
  find_place:
    description: Find the latitude and longitude of a town by its name.
    input:
      type: object
      properties:
        name: { type: string }
        language: { type: string, default: en, description: "Of the name, such as zh" }
      required: [name]
    http:
      url: https://geocoding-api.open-meteo.com/v1/search
      query: { name: "{{name}}", language: "{{language}}", count: 3 }
    tests:
      - args: { name: São Paulo }
        stub: { body: { results: [{ latitude: -23.55, longitude: -46.64 }] } }
        request: { url: "https://geocoding-api.open-meteo.com/v1/search?name=S%C3%A3o+Paulo&language=en&count=3" }
        expect: { results: [{ latitude: -23.55 }] }
      - live: true
        args: { name: Hangzhou }
        contains: China

  current:
    description: Get the temperature, rain and wind now at a latitude and longitude.
    input:
      type: object
      properties:
        latitude: { type: number, minimum: -90, maximum: 90 }
        longitude: { type: number, minimum: -180, maximum: 180 }
      required: [latitude, longitude]
    http:
      url: https://api.open-meteo.com/v1/forecast
      query:
        latitude: "{{latitude}}"
        longitude: "{{longitude}}"
        current: temperature_2m,precipitation,wind_speed_10m
    tests:
      - args: { latitude: 30.29, longitude: 120.16 }
        stub: { body: { current: { temperature_2m: 8.5 } } }
        expect: { current: { temperature_2m: 8.5 } }
