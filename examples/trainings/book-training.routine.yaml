formatVersion: 1
notes:
  - book_seat's trainingId was in the results of search_trainings and check_seat. The earliest is used.
url: /trainings
inputs:
  topic: string
  month: string
keys:
  requestId: uuid
account:
  tool: whoami
  path: id
  salt: FJbmcOO7dASQi2HV
  fingerprint: 8JNKC9hIj2nwutOKc961aw
steps:
  - call: search_trainings
    input:
      topic: ${inputs.topic}
      month: ${inputs.month}
  - pick: search_trainings.items
    where:
      topic: ${inputs.topic}
      month: ${inputs.month}
    as: training
  - call: check_seat
    input:
      trainingId: ${training.id}
  - call: book_seat
    input:
      trainingId: ${training.id}
      expectedPrice: ${check_seat.price}
      requestId: ${keys.requestId}
    writes:
      - route: POST /api/bookings
        fields:
          - expectedPrice
          - trainingId
        passes:
          - expectedPrice
          - trainingId
    confirm:
      show:
        - check_seat.title
        - check_seat.date
        - check_seat.price
        - check_seat.currency
        - check_seat.terms
    status:
      call: get_booking_status
      input:
        requestId: ${keys.requestId}
      done:
        status:
          $oneOf:
            - completed
            - confirmed
            - booked
            - succeeded
            - done
      refused:
        status: rejected
tools:
  - name: whoami
    origin: base
    kind: script
    description: Tells which account is signed in, and whether it may book.
    annotations:
      readOnly: true
    inputSchema:
      additionalProperties: false
      properties: {}
      type: object
    atStart: true
  - name: get_booking_status
    origin: base
    kind: script
    description: Tells how an earlier booking request ended, after its answer was lost. It never books.
    annotations:
      readOnly: true
    inputSchema:
      additionalProperties: false
      properties:
        requestId:
          description: The requestId of the earlier request
          maxLength: 255
          minLength: 1
          type: string
      required:
        - requestId
      type: object
    atStart: true
  - name: search_trainings
    origin: base
    kind: script
    description: Finds trainings by topic and month, and gives their ids, titles and dates. Without input it lists all.
    annotations:
      readOnly: true
    inputSchema:
      additionalProperties: false
      properties:
        month:
          description: The month in which it takes place
          enum:
            - april
            - august
            - december
            - february
            - january
            - july
            - june
            - march
            - may
            - november
            - october
            - september
          type: string
        topic:
          description: What the training is about
          enum:
            - accessibility
            - performance
            - security
            - testing
          type: string
      type: object
    atStart: true
  - name: check_seat
    origin: base
    kind: script
    description: Gives one training's date, current price, cancellation terms and seats left. It holds no seat.
    annotations:
      readOnly: true
    inputSchema:
      additionalProperties: false
      properties:
        trainingId:
          description: The id of a training, from search_trainings
          type: string
      required:
        - trainingId
      type: object
    atStart: true
  - name: book_seat
    origin: base
    kind: script
    description: 'Books one seat at once, for a person who has already agreed to the price and terms. A status of "unknown" or "processing" is not a failure: ask get_booking_status, or repeat the same call.'
    annotations:
      consequential: true
    inputSchema:
      additionalProperties: false
      properties:
        expectedPrice:
          description: The agreed price in euros. At any other price nothing is booked
          type: number
        requestId:
          description: A new UUID for each booking, and the same one on a retry. Left out, the page keeps one
          maxLength: 255
          minLength: 1
          type: string
        trainingId:
          description: The id of a training, from search_trainings
          type: string
      required:
        - trainingId
      type: object
    atStart: true
