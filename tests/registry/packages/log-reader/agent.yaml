agent:
  name: log-reader
  title: Log Reader
  version: 0.1.0
  maturity: experimental
  type: agent
  purpose: >
    Survey a folder of logs and say which are worth keeping.
    Changes nothing.
  authority:
    read: automatic
    propose: automatic
    mutate_system: prohibited_by_default
    destructive: prohibited_by_default
    escalation: report_recommendation
  inputs:
    - log_folder: Where the logs are
  outputs:
    - survey: Each log, with its size
  state:
    fields:
      - last_survey: When the folder was last surveyed
    retention: In local/
  operating_loop: taskrails/survey.taskrail.json
  core_sop: sops/survey.sop.md
  taskrails: [taskrails/survey.taskrail.json, onboarding/induction.taskrail.json]
  scripts: [scripts/survey.sh]
  local_adapter: {path: local/environment.yaml, generated_by: onboarding/induction.taskrail.json}
  license: MIT
