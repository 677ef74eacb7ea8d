<?xml version="1.0" encoding="UTF-8"?>
<museScore version="3.01">
  <Style>
    <fingeringFontSize>9</fingeringFontSize>
    <fingeringFontStyle>1</fingeringFontStyle>
    <measureSpacing>1.5</measureSpacing>
    <staffDistance>8</staffDistance>
    <akkoladeDistance>7.5</akkoladeDistance>
    <minSystemDistance>10</minSystemDistance>
    <voltaPosAbove x="0" y="-7.5"/>
  </Style>
</museScore>
