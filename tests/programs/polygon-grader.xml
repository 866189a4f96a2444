<problem>
  <judging>
    <testset name="tests">
      <time-limit>5000</time-limit>
      <memory-limit>268435456</memory-limit>
      <test-count>1</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
    </testset>
  </judging>
  <files>
    <resources>
      <file path="files/grader.cpp"><assets><asset name="solution"/></assets></file>
      <file path="files/f.h"><assets><asset name="solution"/></assets></file>
    </resources>
  </files>
  <assets><checker name="std::wcmp.cpp"/></assets>
</problem>
