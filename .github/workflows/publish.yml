name: Publish

on:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install uv
      # A copy made by `coursekit init` has no test suite. Its build still runs every chapter.
      - name: Test
        if: hashFiles('tests/conftest.py') != ''
        run: uv run pytest
      - name: Build
        run: |
          uv venv "$RUNNER_TEMP/site"
          uv pip install --python "$RUNNER_TEMP/site" -r .binder/requirements.txt --editable .
          "$RUNNER_TEMP/site/bin/coursekit" build
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    if: github.ref_name == github.event.repository.default_branch
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
