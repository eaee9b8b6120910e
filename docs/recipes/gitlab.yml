# Set the CI/CD variable TRACESITE_GIT to tracesite's git URL.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

stages: [evals, report, publish]

evals:
  stage: evals
  parallel: 3
  script:
    - ./run-evals --shard "$CI_NODE_INDEX" --out "traces/shard-$CI_NODE_INDEX" # Your command.
  artifacts:
    when: always
    access: developer
    paths: [traces]

report:
  stage: report
  image: rust:1
  when: always
  cache:
    key: tracesite-0.2.0
    paths: [.tracesite]
    when: always
  script:
    - '[ -x .tracesite/bin/tracesite ] || cargo install --locked --root .tracesite --git "$TRACESITE_GIT" tracesite'
    - |
      options=(--strict --max-cost 50)
      last="$CI_API_V4_URL/projects/$CI_PROJECT_ID/jobs/artifacts/$CI_DEFAULT_BRANCH/raw/traces.zip?job=report"
      if curl --fail --silent --location --header "JOB-TOKEN: $CI_JOB_TOKEN" --output baseline.zip "$last"; then
        options+=(--baseline baseline.zip)
        # The main branch is not gated against itself, so that what is merged becomes the baseline.
        [ -z "${CI_MERGE_REQUEST_IID:-}" ] || options+=(--fail-on-regression --max-cost-increase 25)
      else
        echo "The main branch has no batch yet, so this one is compared with nothing."
      fi
    - python3 -m zipfile --create traces.zip traces
    - .tracesite/bin/tracesite build traces -o site "${options[@]}"
  after_script:
    - |
      if [ -n "${CI_MERGE_REQUEST_IID:-}" ] && [ -n "${REPORT_TOKEN:-}" ] && [ -f site/summary.md ]; then
        curl --fail --silent --header "PRIVATE-TOKEN: $REPORT_TOKEN" --data-urlencode body@site/summary.md \
          "$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      fi
  artifacts:
    when: always
    access: developer
    paths: [site, traces.zip]

pages:
  stage: publish
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  needs: [report]
  script:
    - mv site public
  artifacts:
    paths: [public]
