# Publishes the dashboard. Under Settings > Pages, set the source to GitHub Actions.
name: Dashboard

on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions: {}

concurrency: laggard-dashboard

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: pipx install git+https://github.com/OWNER/laggard@main
      - run: laggard dashboard site # a private repository is refused without --allow-private
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    permissions:
      pages: write # the site
      id-token: write # proves to Pages which workflow made it
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
