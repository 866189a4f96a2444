<?xml version="1.0" encoding="utf-8"?>
<problem>
<judging input-file="" output-file=""><testset name="tests">
<time-limit>2000</time-limit><memory-limit>268435456</memory-limit>
<input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests><test group="1" points="30"/><test cmd="gen 3" group="2" points="70"/><test cmd="gen 4" group="2"/></tests>
<groups><group name="2" points-policy="complete-group"><dependencies><dependency group="1"/></dependencies></group></groups>
</testset></judging>
<files><executables><executable><source path="files/gen.py"/></executable></executables></files>
<assets><checker name="std::ncmp.cpp"/>
<solutions><solution tag="main"><source path="solutions/main.py"/></solution></solutions></assets>
</problem>
