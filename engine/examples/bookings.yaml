# Labelled cases from a CSV file, scored field by field under two schemas.
prompt: "Extract the booking: {{.case.text}}"
cases: bookings/cases.csv
strategy: provider
models:
  - sim:good
  - model: sim:good
    label: terse
    schema:
      title: Booking
      type: object
      properties:
        city: {type: string}
        meal: {enum: [breakfast, lunch, dinner]}
        guests: {type: integer, minimum: 1}
      required: [city, meal, guests]
schema:
  title: Booking
  type: object
  properties:
    city: {type: string, description: The city of the restaurant., examples: [Oslo]}
    meal: {enum: [breakfast, lunch, dinner]}
    guests: {type: integer, minimum: 1, maximum: 20, examples: [2]}
  required: [city, meal, guests]
  additionalProperties: false
compare:
  city: text
