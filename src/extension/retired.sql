
-- The private objects of the previous release that this one lacks. Only the upgrade script has this.

DROP ROUTINE
  _route_audit_outcome, _route_catalog_scope, _route_census_of, _route_command,
  _route_command_codes, _route_command_csv, _route_command_json, _route_command_markdown,
  _route_command_rewrite, _route_csv_cell, _route_destinations, _route_exit_status, _route_families,
  _route_family_key, _route_family_name, _route_family_total, _route_inventory_facts,
  _route_inventory_file, _route_itinerary_of, _route_json_inputs, _route_json_items,
  _route_largest_families, _route_links, _route_md_block, _route_md_cause, _route_md_code,
  _route_md_count, _route_md_counts, _route_md_destination, _route_md_diagram, _route_md_families,
  _route_md_finding, _route_md_first, _route_md_inputs, _route_md_inventory, _route_md_join,
  _route_md_list, _route_md_migration_verdict, _route_md_move, _route_md_moves, _route_md_number,
  _route_md_placement, _route_md_plan, _route_md_prose, _route_md_refusal, _route_md_row,
  _route_md_rules, _route_md_section, _route_md_sentence, _route_md_setup, _route_md_step_range,
  _route_md_steps_alike, _route_md_sum_note, _route_md_table, _route_md_tally, _route_md_unchecked,
  _route_md_verdict, _route_mermaid_edges, _route_mermaid_family, _route_mermaid_label,
  _route_migration_outcome, _route_move_counts, _route_move_destinations, _route_pipeline_facts,
  _route_pipeline_file, _route_plan_destinations, _route_review_of, _route_routable,
  _route_schedule, _route_scope_findings, _route_setup_of, _route_severity_rank, _route_sha256,
  _route_sink_pairs, _route_step_procedure, _route_step_warnings, _route_widen_family;

DROP ROUTINE
  _route_column_changes, _route_columns, _route_key, _route_merged_tables, _route_quote,
  _route_shared_deliveries;

DROP TYPE
  _route_census, _route_destination, _route_family, _route_itinerary, _route_outcome,
  _route_reported, _route_review, _route_scope, _route_setup, _route_shown_step;
