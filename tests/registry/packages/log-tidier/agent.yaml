agent:
  name: log-tidier
  title: Log Tidier
  version: 0.1.0
  maturity: candidate
  type: agent
  purpose: Shorten logs that have grown too long, one approved file at a time.
  authority:
    read: automatic
    propose: automatic
    mutate_logs: explicit_approval_per_file
    mutate_rotation_settings: explicit_approval_per_file
    destructive: prohibited_by_default
    escalation: halt_and_report
  operating_loop: taskrails/tidy.taskrail.json
  core_sop: sops/tidy.sop.md
  taskrails: [taskrails/tidy.taskrail.json, onboarding/induction.taskrail.json]
  scripts: [scripts/shorten.sh]
  license: MIT
