package tool_test

import (
	"os"
	"strings"
	"testing"

	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/tool"
)

const cellar = `<map orientation="orthogonal" width="2" height="1" tilewidth="16" tileheight="16">
 <properties><property name="exit" type="object" value="2"/></properties>
 <tileset firstgid="1" tilewidth="16" tileheight="16"/><layer><data encoding="csv">0,0</data></layer>
 <objectgroup>
  <object id="1" template="../guard.tx" x="32" y="8">
   <properties><property name="target" type="object" value="2"/></properties>
  </object>
  <object id="2" name="Gate"/>
 </objectgroup>
</map>`

func inGameFolder(t *testing.T, level string) {
	inFolder(t, "guard.prefab", "name = Guard\ncomponent = Steering", "guard.tx", `<template><object type="Guard"/></template>`,
		"world.prefab", "name = World\nchild = levels/one.tmx")
	if err := os.Mkdir("levels", 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("levels/one.tmx", []byte(level), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestMaps(t *testing.T) {
	inGameFolder(t, cellar)
	for line, want := range map[string]string{
		"spawn levels/one.tmx .":            "target=@Gate",
		"spawn . ./levels/one.tmx -scale 8": "position=4,-1,0",
		"spawn levels/one.tmx guard.prefab": "cells=<2, 0 in use>",
		"spawn guard.prefab levels/one.tmx": "<exit=@Gate>",
		"spawn world.prefab":                "└─ levels/one.tmx",
		"check -maps guard.prefab levels":   "2 files, 0 errors, 0 warnings",
		"check levels/one.tmx guard.prefab": "2 files, 0 errors, 0 warnings",
	} {
		if status, out, errs := run(line); status != 0 || !strings.Contains(out, want) || errs != "" {
			t.Errorf("%s: status %d\n%s%s", line, status, out, errs)
		}
	}
	if status, _, errs := run("check levels/one.tmx"); status != 1 || !strings.Contains(errs, `levels/one.tmx:5:3: unknown prefab "Guard"`) {
		t.Errorf("without the prefabs: status %d\n%s", status, errs)
	}
}

func TestMapsInAFolderNeedTheFlag(t *testing.T) {
	inGameFolder(t, strings.Replace(cellar, "orthogonal", "isometric", 1))
	if err := os.Remove("world.prefab"); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]int{"check .": 0, "spawn .": 0, "check -maps .": 1, "spawn -maps .": 1, "check . levels/one.tmx": 1} {
		var out strings.Builder
		status := tool.Run(strings.Fields("muster "+line), &out, &out, tiled.Register)
		if status != want || strings.Contains(out.String(), "isometric") != (want == 1) {
			t.Errorf("%s: status %d\n%s", line, status, &out)
		}
	}
}
