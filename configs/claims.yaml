title: The claims that follow from other figures
include: ../data/paper.yaml

claims:
  - name: Ceiling before the audit
    expected: ceiling_before_audit
    computed: &ceiling {ceiling: jaccard_before_audit}
  - name: Ceiling after the audit
    expected: ceiling_after_audit
    computed: {ceiling: jaccard_after_audit}
  - name: Share closed by the audit (low estimate of error)
    expected: error_share
    computed: {error_share: [jaccard_before_audit, jaccard_after_audit]}
  - name: Share left by the audit
    expected: style_share
    computed: {style_share: [jaccard_before_audit, jaccard_after_audit]}
  - name: Codes audited
    expected: audited_codes
    computed: {sum: [aci_y_codes, aci_m_codes]}

  - name: "ACI-Y: zero-shot under the ceiling"
    expected: aci_y_gap
    computed: {difference: [*ceiling, &y_plain {cell: {method: zero_shot, condition: no_style, set: ACI-Y}}]}
  - name: "ACI-Y: gain from the matched style"
    expected: aci_y_gain
    computed: {difference: [&y_matched {cell: {method: zero_shot, condition: matched, set: ACI-Y}}, *y_plain]}
  - name: "ACI-Y: gap closed"
    expected: aci_y_gap_closed
    computed: {gap_closed: [*y_matched, *y_plain, *ceiling]}
  - name: "ACI-M: gap closed"
    expected: aci_m_gap_closed
    computed:
      gap_closed:
        - cell: {method: zero_shot, condition: matched, set: ACI-M}
        - cell: {method: zero_shot, condition: no_style, set: ACI-M}
        - *ceiling
  - name: "EHR: gain from the matched style"
    expected: ehr_gain
    computed: &ehr_gain {cell: {<<: &gain {method: zero_shot, condition: matched, gain_over: no_style}, set: EHR}}
  - name: "Abstract: the greatest gain"
    expected: abstract_gain
    computed:
      max:
        - *ehr_gain
        - cell: {<<: *gain, set: CONV}
        - cell: {<<: *gain, set: ACI-Y}
        - cell: {<<: *gain, set: ACI-M}
        - cell: {<<: *gain, set: MIMIC-IV}
  - name: "Abstract: the greatest loss from all-5s"
    expected: abstract_loss
    computed:
      abs:
        min:
          - cell: {<<: *gain, condition: all_5s, set: CONV}
          - cell: {<<: *gain, condition: all_5s, set: EHR}
          - cell: {<<: *gain, condition: all_5s, set: ACI-Y}
          - cell: {<<: *gain, condition: all_5s, set: ACI-M}
          - cell: {<<: *gain, condition: all_5s, set: MIMIC-IV}

  - name: "Table 6: zero-shot, matched"
    cell: {method: zero_shot, condition: matched, set: Five sets}
  - name: "Table 6: zero-shot, gain"
    cell: {method: zero_shot, condition: matched, gain_over: no_style, set: Five sets}
  - name: "Table 6: Two-Step, gain"
    cell: {method: two_step, condition: matched, gain_over: no_style, set: Five sets}
  - name: "Table 6: spread without style"
    cell: {spread: &methods [zero_shot, optimized, two_step, verify], condition: no_style, set: Five sets}
  - name: "Table 6: spread with style"
    cell: {spread: *methods, condition: matched, set: Five sets}

  - name: "Outpatient: zero-shot, matched"
    cell: {method: zero_shot, condition: matched, set: Outpatient}
  - name: "Outpatient: Optimized ZS, matched"
    cell: {method: optimized, condition: matched, set: Outpatient}
  - name: "Outpatient: prompt engineering alone"
    cell: {method: optimized, condition: no_style, gain_over: zero_shot, set: Outpatient}
  - name: "Outpatient: Two-Step, gain"
    cell: {method: two_step, condition: matched, gain_over: no_style, set: Outpatient}
  - name: "Outpatient: Yuan-Verify, gain"
    cell: {method: verify, condition: matched, gain_over: no_style, set: Outpatient}
  - name: "Outpatient: lowest without style"
    expected: outpatient_lowest_no_style
    computed:
      min: &plain
        - cell: {method: zero_shot, condition: no_style, set: Outpatient}
        - cell: {method: optimized, condition: no_style, set: Outpatient}
        - cell: {method: two_step, condition: no_style, set: Outpatient}
        - cell: {method: verify, condition: no_style, set: Outpatient}
  - name: "Outpatient: highest without style"
    expected: outpatient_highest_no_style
    computed: {max: *plain}
  - name: "Outpatient: lowest with style"
    expected: outpatient_lowest_matched
    computed:
      min: &matched
        - cell: {method: zero_shot, condition: matched, set: Outpatient}
        - cell: {method: optimized, condition: matched, set: Outpatient}
        - cell: {method: two_step, condition: matched, set: Outpatient}
        - cell: {method: verify, condition: matched, set: Outpatient}
  - name: "Outpatient: highest with style"
    expected: outpatient_highest_matched
    computed: {max: *matched}

  - {name: Outpatient encounters, expected: outpatient_encounters, computed: {encounters: Outpatient}}
  - {name: All encounters, expected: all_encounters, computed: {encounters: Five sets}}
  - {name: CONV test size, expected: {encounters: CONV}, computed: {difference: [conv_listed, style_split]}}
  - {name: EHR test size, expected: {encounters: EHR}, computed: {difference: [ehr_listed, style_split]}}
  - {name: MIMIC-IV test size, expected: {encounters: MIMIC-IV}, computed: {difference: [mimic_listed, style_split]}}

  - name: ACI test size
    expected: {encounters: ACI-Y}
    computed: {difference: [aci_listed, style_split]}
    known_discrepancy: Either fewer notes were used to estimate style, or they overlap the test notes.
  - name: ACI-Bench's size
    expected: aci_listed
    computed: {sum: [aci_bench_train, aci_bench_valid, aci_bench_test1, aci_bench_test2, aci_bench_test3]}
    known_discrepancy: The paper lists fewer encounters than ACI-Bench has.
  - name: Table 7 against Table 4
    expected: table7_matched
    computed: *y_matched
    known_discrepancy: The two tables differ on the matched style for ACI-Y, shown here, and also on the matched style and the oracle for ACI-M.
