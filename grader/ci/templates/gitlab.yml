# Feedback on each merge request. Its author can edit this file, so do not take a grade from it.
grade:
  image: python:3.13
  services:
    - name: docker:dind
      alias: docker
      command: ["--tls=false"]
  variables:
    GRADER: GRADER_SOURCE
    DOCKER_HOST: tcp://docker:2375
    DOCKER_TLS_CERTDIR: ""
    GIT_DEPTH: "0"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  timeout: 15 minutes
  interruptible: true
  script:
    # Python and pip must never start in the checkout.
    - cd /
    - rm -rf "$CI_PROJECT_DIR/grade-junit.xml"
    - python -I -m pip install --quiet --no-compile "$GRADER"
    - python -I -m grader ci "$CI_PROJECT_DIR" --junit "$CI_PROJECT_DIR/grade-junit.xml"
  artifacts:
    when: always
    reports:
      junit: grade-junit.xml
