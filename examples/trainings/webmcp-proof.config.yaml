servers:
  - name: trainings
    command: node server.mjs
    url: http://127.0.0.1:${PORT}/trainings
