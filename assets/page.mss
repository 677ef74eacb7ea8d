<?xml version="1.0" encoding="UTF-8"?>
<museScore version="3.01">
  <Style>
  </Style>
</museScore>
