team:
  name: log-care-team
  title: Log Care Team
  version: 0.1.0
  maturity: experimental
  type: team
  objective: Survey a folder of logs, shorten those that the operator agrees to, and report what was done.
  lead: log-reader
  members:
    - name: log-reader
      role: Surveys the logs and writes the report
      triggers: [always]
      authority_ceiling: read + propose
      inputs: [log folder]
      outputs: [survey, care report]
    - name: log-tidier
      role: Shortens logs
      triggers: [long_logs_found]
      authority_ceiling: read + propose; mutate only once the operator agrees to that file
      inputs: [survey]
      outputs: [list of shortened logs]
  orchestration:
    workflow: taskrails/log-care.taskrail.json
    shared_state: schemas/team-state.json
    budgets:
      max_agents: 3
      max_parallel: 1
      max_iterations: 2
    failure_policy: halt_before_mutation_if_required_member_fails
  authority:
    aggregate: least_privilege_intersection
    read: automatic
    propose: automatic
    mutate: target_specific_explicit_approval
    destructive: prohibited_by_default
  result_contract: schemas/care-report.json
  lifecycle:
    induct: Induct each member in turn
  license: MIT
