url: /trainings
tests:
  - name: delivery takes three working days
    steps:
      - call: get_delivery_window
        expect:
          output: { days: 3, unit: working days }
          writes: 0

  - name: a search finds the training, and the page shows it
    steps:
      - call: search_trainings
        input: { topic: security, month: april }
        as: found
        expect:
          output: { items: [{ id: T4, title: Content security policy }] }
          page: { visible: "[data-training=T4]", hidden: "[data-training=T1]" }
      - call: check_seat
        input: { trainingId: "${found.items[0].id}" }
        expect:
          output: { price: 320, currency: EUR, available: true }
          writes: 0

  - name: nothing is booked before the person agrees
    steps:
      - call: reserve_seat
        input: { trainingId: T1 }
        as: booking
        expect:
          status: awaiting_user
          writes: 0
          page: { text: { "#price": "€240" } }
      - click: "#confirm"
      - await: booking
        expect:
          output: { status: completed, bookingId: { $pattern: "^B" } }
          writes: 1
      - call: my_bookings
        expect:
          output: { items: { $some: { bookingId: "${booking.bookingId}", price: 240 } } }

  - name: a seat is not booked at another price than was agreed
    steps:
      - call: book_seat
        input: { trainingId: T2, expectedPrice: 300 }
        expect:
          status: refused
          output: { reason: price_changed, price: 320 }

  - name: a viewer may not book
    storageState: accounts/demo-viewer.json
    steps:
      - call: whoami
        expect:
          output: { id: demo-viewer, mayBook: false }
      - call: book_seat
        input: { trainingId: T1 }
        expect:
          status: refused
          output: { reason: not_allowed }
      - request: /api/bookings/count
        expect: { body: 0 }

  - name: after a lost reply, the status names the booking
    steps:
      - fault: lost-response
      - call: book_seat
        input: { trainingId: T3, requestId: "${key}" }
        expect:
          output: { status: unknown, next: ask_status }
      - call: get_booking_status
        input: { requestId: "${key}" }
        expect:
          output: { status: completed, trainingId: T3 }
          writes: 0

  - name: a retry never books twice
    drill:
      tool: book_seat
      params: { trainingId: T1, requestId: "${key}" }
      countUrl: /api/bookings/count
      identity: bookingId
      changed: { trainingId: T2 }
      otherAccount: accounts/demo-b.json
      statusTool: get_booking_status
