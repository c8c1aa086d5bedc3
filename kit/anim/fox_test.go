package anim_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// A fox is the parts of the Khronos glTF sample "Fox" that the tests read.
type fox struct {
	Nodes []struct {
		Children           []int
		Translation, Scale vec3
		Rotation           mgl32.Vec4
		Skin               *int
	}
	Skins []struct {
		InverseBindMatrices int
		Joints              []int
	}
	Animations []struct {
		Channels []struct {
			Sampler int
			Target  struct {
				Node int
				Path string
			}
		}
		Samplers []struct{ Input, Output int }
	}
	Accessors   []struct{ BufferView, ByteOffset, Count int }
	BufferViews []struct{ ByteOffset int }

	data     []byte
	entities []registry.Entity
	skinned  registry.Entity
}

func read[T any](st stage, f *fox, accessor int) []T {
	a := f.Accessors[accessor]
	values := make([]T, a.Count)
	st.must(binary.Read(bytes.NewReader(f.data[f.BufferViews[a.BufferView].ByteOffset+a.ByteOffset:]), binary.LittleEndian, values))
	return values
}

func quat(xyzw mgl32.Vec4) mgl32.Quat { return mgl32.Quat{W: xyzw[3], V: xyzw.Vec3()} }

func spawnFox(st stage) *fox {
	f := &fox{data: testenv.Sample(st, "fox/Fox.bin")}
	st.must(json.Unmarshal(testenv.Sample(st, "fox/Fox.gltf"), f))

	for _, n := range f.Nodes {
		e := st.w.Create()
		registry.Add(st.w, e, pose{Position: n.Translation, Rotation: quat(n.Rotation), Scale: n.Scale})
		if f.entities = append(f.entities, e); n.Skin != nil {
			f.skinned = e
		}
	}
	for i, n := range f.Nodes {
		for _, child := range n.Children {
			st.must(st.w.SetParent(f.entities[child], f.entities[i]))
		}
	}
	skin := anim.Skin{InverseBind: read[mgl32.Mat4](st, f, f.Skins[0].InverseBindMatrices)}
	for _, joint := range f.Skins[0].Joints {
		skin.Joints = append(skin.Joints, f.entities[joint])
	}
	registry.Add(st.w, f.skinned, skin)
	return f
}

func (f *fox) clip(st stage, animation int) anim.Clip {
	a, joints := f.Animations[animation], f.Skins[0].Joints
	clip := anim.Clip{Joints: make([]anim.JointClip, len(joints))}
	for _, channel := range a.Channels {
		joint, sampler := &clip.Joints[slices.Index(joints, channel.Target.Node)], a.Samplers[channel.Sampler]
		times := read[float32](st, f, sampler.Input)
		if channel.Target.Path == "translation" {
			joint.Position = track(times, read[vec3](st, f, sampler.Output)...)
			continue
		}
		joint.Rotation.Times = times
		for _, xyzw := range read[mgl32.Vec4](st, f, sampler.Output) {
			joint.Rotation.Values = append(joint.Rotation.Values, quat(xyzw))
		}
	}
	st.must(clip.Check())
	return clip
}

func largestDifference(a, b mgl32.Mat4) (largest float32) {
	for _, d := range a.Sub(b) {
		largest = max(largest, mgl32.Abs(d))
	}
	return largest
}

func TestFoxAtRest(t *testing.T) {
	st := newStage(t)
	f := spawnFox(st)
	st.run(ms)
	skin := registry.Get[anim.Skin](st.w, f.skinned)
	if len(f.entities) != 26 || len(skin.Bones) != 24 {
		t.Fatalf("%d nodes and %d bones, want 26 and 24", len(f.entities), len(skin.Bones))
	}
	var worst float32
	for i, joint := range skin.Joints {
		byHand := transform.WorldMatrix(st.w, joint).Mul4(skin.InverseBind[i])
		worst = max(worst, largestDifference(byHand, mgl32.Ident4()), largestDifference(skin.Bones[i], mgl32.Ident4()))
	}
	if t.Logf("the bones are within %g of the identity", worst); !(worst <= 1e-3) {
		t.Fail()
	}
}

// Half way between two keys, mathgl's slerp gives each joint's rotation.
func TestFoxAnimations(t *testing.T) {
	st := newStage(t)
	f := spawnFox(st)
	for animation := range f.Animations {
		clip := f.clip(st, animation)
		times := clip.Joints[2].Rotation.Times
		registry.Set(st.w, f.skinned, clip)
		registry.Set(st.w, f.skinned, anim.Animator{Mode: anim.Loop, Speed: (times[5] + times[6]) / 2})
		st.run(1000 * ms)
		skin := registry.Get[anim.Skin](st.w, f.skinned)
		var moved float32
		for i, joint := range skin.Joints {
			if keys := clip.Joints[i].Rotation.Values; len(keys) > 0 {
				if d := largestDifference(st.pose(joint).Rotation.Mat4(), mgl32.QuatSlerp(keys[5], keys[6], 0.5).Mat4()); !(d < 1e-4) {
					t.Errorf("animation %d: joint %d is off by %g", animation, i, d)
				}
			}
			if d := largestDifference(skin.Bones[i], transform.WorldMatrix(st.w, joint).Mul4(skin.InverseBind[i])); !(d < 1e-3) {
				t.Errorf("animation %d: bone %d is off by %g", animation, i, d)
			}
			moved = max(moved, largestDifference(skin.Bones[i], mgl32.Ident4()))
		}
		if moved < 1 {
			t.Errorf("animation %d left the fox at rest", animation)
		}
	}
}
