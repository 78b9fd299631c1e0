<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{{ cases.len() }}" failures="{{ failures }}" errors="{{ errors }}">
  <testsuite name="cubesmith verify" tests="{{ cases.len() }}" failures="{{ failures }}" errors="{{ errors }}" skipped="0">
    {%- for case in cases %}
    <testcase classname="cubesmith" name="{{ case.name }}">
      {%- if let Some(time_us) = case.time_us %}
      <properties><property name="modelled_us" value="{{ time_us }}"/></properties>
      {%- endif %}
      {%- if let Some((element, code, message)) = case.problem %}
      <{{ element }} type="{{ code }}" message="{{ message }}">{{ case.findings }}</{{ element }}>
      {%- else if !case.findings.is_empty() %}
      <system-out>{{ case.findings }}</system-out>
      {%- endif %}
    </testcase>
    {%- endfor %}
    {%- if let Some(unjudged) = unjudged %}
    <system-out>{{ unjudged }}</system-out>
    {%- endif %}
  </testsuite>
</testsuites>

