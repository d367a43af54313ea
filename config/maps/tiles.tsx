<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="10" columns="10">
 <image source="tiles.png" width="160" height="16"/>
 <tile id="0" type="grass"/>
 <tile id="1" type="path"/>
 <tile id="2" type="cobble"/>
 <tile id="3" type="cave_floor"/>
 <tile id="4" type="wall"/>
 <tile id="5" type="tree"/>
 <tile id="6" type="water"/>
 <tile id="7" type="rock"/>
 <tile id="8" type="roof"/>
 <tile id="9" type="flowers"/>
</tileset>
