version: 1.0.0
tools:
  summarise:
    description: Give the count, sum, mean, median, least and most of a column in a CSV file.
    input:
      type: object
      properties:
        path: { type: string, description: The file in the workspace }
        column: { type: string, description: Its heading }
      required: [path, column]
    script: summarise.py
    workspace: read
    tests:
      - name: skips what is not a number
        files: { sales.csv: "城市,金额\n杭州,10\n苏州,n/a\n南京,30\n" }
        args: { path: sales.csv, column: 金额 }
        expect: { count: 2, sum: 40, mean: 20, skipped: 1 }
      - name: names the columns that there are
        files: { sales.csv: "city,amount\n" }
        args: { path: sales.csv, column: total }
        fails: city, amount
