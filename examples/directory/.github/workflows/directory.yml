# Checks a list of blogs every week, and publishes it to GitHub Pages.
# Aggregator's docs/directory.md says how to set it up.
#
# In a public repository anyone can read logs, artifacts and branches. So the database is stored
# encrypted, and what a crawl prints is stored with it, since that can name hidden sites.
name: Directory

env:
  MEMBERS: members.txt  # your list, or the address of your friend-links page
  AGGREGATOR_TITLE: My friends
  AGGREGATOR_ABOUT: Blogs that I like to read.

on:
  schedule:
    - cron: "17 20 * * 0"  # Sundays, in UTC
  workflow_dispatch:
    inputs:
      action:
        description: What to do with the sites below, before the check
        type: choice
        options: [nothing, approve, hide, show, star, unstar]
      domains:
        description: Domains, with spaces between them
        type: string
      start:
        description: Start a new directory (the first run only)
        type: boolean

permissions: {}

concurrency:
  group: directory

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      contents: write  # to push the database and health.md
      pages: read
    env:
      # Git can push only in the steps that are given GH_TOKEN, and the crawl is not among them.
      GIT_CONFIG_COUNT: 1
      GIT_CONFIG_KEY_0: credential.helper
      GIT_CONFIG_VALUE_0: "!gh auth git-credential"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/configure-pages@v6
        id: pages

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install Aggregator
        env:
          PACKAGE: ${{ vars.PACKAGE }}
        run: pip install --quiet --prefer-binary "${PACKAGE:?set this repository variable}"

      - name: Restore the database
        id: restore
        env:
          DATABASE_KEY: ${{ secrets.DATABASE_KEY }}
          GH_TOKEN: ${{ github.token }}
          COMMAND: ${{ inputs.start && 'start' || 'restore' }}
        run: bash database.sh "$COMMAND"

      - name: Curate
        # The log would show the domains if they came through `env`.
        run: |
          action=$(jq -r '.inputs.action // "nothing"' "$GITHUB_EVENT_PATH")
          read -ra domains <<< "$(jq -r '.inputs.domains // ""' "$GITHUB_EVENT_PATH")"
          if [ "$action" = nothing ] && [ ${#domains[@]} = 0 ]; then exit; fi
          if ! aggregator curate "$action" "${domains[@]}" >> output/run.log 2>&1; then
            echo "::error::Nothing was changed. Check the action and the domains, or read run.log."
            exit 1
          fi

      - name: Crawl
        timeout-minutes: 120  # well within the job's time, so that the database is still saved
        run: |
          failed=
          aggregator crawl domains -a "members=$MEMBERS" 2>&1 | tee -a output/run.log > output/crawl.log || failed=1
          # Only their numbers, since a line may name a hidden site.
          grep '^warning: members: ' output/crawl.log | grep -oE ', (line|entry) [0-9]+:' | tr -d ,: |
            while read -r place; do
              echo "::warning::Your list's $place couldn't be read. run.log says why."
              printf "**Your list's %s couldn't be read.**\n\n" "$place" >> "$GITHUB_STEP_SUMMARY"
            done || true
          if [ "$failed" ]; then
            echo "::error::The crawl failed, so nothing is published. run.log says why."
            exit 1
          fi

      - name: Check the members' health
        timeout-minutes: 120
        run: |
          if ! aggregator health > output/health.md 2>> output/run.log; then
            echo "::error::The check failed, so nothing is published. run.log says why."
            exit 1
          fi
          cat output/health.md >> "$GITHUB_STEP_SUMMARY"

      - name: Save the database
        if: always() && steps.restore.outcome == 'success'
        env:
          DATABASE_KEY: ${{ secrets.DATABASE_KEY }}
          GH_TOKEN: ${{ github.token }}
        run: bash database.sh save

      - name: Write the site
        env:
          AGGREGATOR_URL: ${{ steps.pages.outputs.base_url }}
        run: aggregator export html

      - uses: actions/upload-pages-artifact@v5
        with:
          path: output/html

      # GitHub also stops the schedule of a repository that has had no activity for 60 days.
      - name: Commit the report
        continue-on-error: true  # a protected branch is no reason not to publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git pull --quiet --rebase
          cp output/health.md health.md
          git add health.md
          git commit --quiet --allow-empty --message "Check the members"
          git push --quiet

  publish:
    needs: check
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: deployment
