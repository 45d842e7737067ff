# Copy this file, fill it in, and run: locum team --plan FILE --branch
goal: what the whole is for
tasks:
  - id: first
    task: What to build, where, and how to tell that it works.
    scope: [src/first]
  - id: second
    task: What to build on top of the first.
    after: [first]
