# Copy to .gitlab-ci.yml, in a project that only staff can read.
# Set READ_TOKEN as a masked variable.
default:
  image: rust:1.95

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "web"

variables:
  ASSIGNMENT:
    description: The NAME of assignments/NAME.toml

# Once, so that every shard grades the same commits.
collect:
  script:
    # It exits 1 if some repository could not be fetched. That student's row will say so.
    - cargo xtask collect repositories.txt --out submissions --assignment "$ASSIGNMENT" || [ $? = 1 ]
  artifacts:
    access: developer
    paths: [submissions/]
    exclude: [submissions/.repositories/**/*]

grade:
  needs: [collect]
  parallel: 3
  script:
    - docs/ci/gitlab-class.sh submissions --assignment "$ASSIGNMENT" --out "shard-$CI_NODE_INDEX" --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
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
