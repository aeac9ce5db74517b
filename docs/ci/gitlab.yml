# Copy to .gitlab-ci.yml, in a project that only staff can read.
# Set READ_TOKEN as a masked variable.
default:
  image: rust:1.95

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "web"

grade:
  parallel: 3
  script:
    - docs/ci/fetch-submissions.sh repositories.txt submissions
    - docs/ci/gitlab-class.sh submissions --out "shard-$CI_NODE_INDEX" --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
  artifacts:
    # `class` fails when a student could not be graded. The others' results are still kept.
    when: always
    access: developer
    paths: [shard-*/]

merge:
  needs: [grade]
  when: always
  script:
    - cargo xtask merge shard-*/ --out results
  artifacts:
    when: always
    access: developer
    paths: [results/]
