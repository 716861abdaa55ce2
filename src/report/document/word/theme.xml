<?xml version="1.0" encoding="UTF-8"?>
<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="Plain">
  <!-- The styles use none of this. It is the least that the schema allows in a theme. -->
  <a:themeElements>
    <a:clrScheme name="Plain">
      <a:dk1><a:srgbClr val="000000"/></a:dk1>
      <a:lt1><a:srgbClr val="FFFFFF"/></a:lt1>
      <a:dk2><a:srgbClr val="333333"/></a:dk2>
      <a:lt2><a:srgbClr val="EEEEEE"/></a:lt2>
      <a:accent1><a:srgbClr val="0072B2"/></a:accent1>
      <a:accent2><a:srgbClr val="D55E00"/></a:accent2>
      <a:accent3><a:srgbClr val="009E73"/></a:accent3>
      <a:accent4><a:srgbClr val="CC79A7"/></a:accent4>
      <a:accent5><a:srgbClr val="E69F00"/></a:accent5>
      <a:accent6><a:srgbClr val="56B4E9"/></a:accent6>
      <a:hlink><a:srgbClr val="0072B2"/></a:hlink>
      <a:folHlink><a:srgbClr val="555555"/></a:folHlink>
    </a:clrScheme>
    <a:fontScheme name="Plain">
      <a:majorFont><a:latin typeface="Times New Roman"/><a:ea typeface=""/><a:cs typeface=""/></a:majorFont>
      <a:minorFont><a:latin typeface="Times New Roman"/><a:ea typeface=""/><a:cs typeface=""/></a:minorFont>
    </a:fontScheme>
    <a:fmtScheme name="Plain">
      <a:fillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:fillStyleLst>
      <a:lnStyleLst>
        <a:ln/>
        <a:ln/>
        <a:ln/>
      </a:lnStyleLst>
      <a:effectStyleLst>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
      </a:effectStyleLst>
      <a:bgFillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:bgFillStyleLst>
    </a:fmtScheme>
  </a:themeElements>
</a:theme>
