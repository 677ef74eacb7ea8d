// What the built-in hands and a character share. `hand.glsl` or `character.glsl` follows.
SHARED vec3 point, worldNormal;
// How much of the lamp and of the sky reach here.
SHARED vec2 visibility;
SHARED vec4 tint;
GIVEN vec3 eye;
GIVEN float opacity;
// It is 1 where the audience's side has a light of its own.
GIVEN float stageLight;

#ifdef VERTEX
// The back of the hand, and the palm.
uniform vec3 skin[2];
// All the bones and the hands' capsules together would be more uniforms than OpenGL 3.2 promises.
#ifdef HANDS
const int FIRST_BONE = BODY_JOINT_COUNT, BONES = 2 * BONE_COUNT;
#else
const int FIRST_BONE = 0, BONES = SKIN_BONE_COUNT;
#endif
uniform mat4 camera;
// Each bone's `Deformation`: its real and its dual quaternion, and then its stretch as a shift and a scale.
uniform vec4 palette[3 * BONES];
uniform vec4 capsules[2 * CAPSULES];
uniform vec4 fingerTints[10];
in vec3 position, normal;
in vec4 bones, weights;
#ifdef SPRINGS
// How each spring joint bends the mesh: a rotation, and then a shift. The first row leaves it alone.
uniform sampler2D bends;
in vec4 springs;
#endif

// Where the bone with this `real` and `dual` quaternion and this `stretch` takes a point of the mesh.
vec3 moved(vec3 at, vec4 real, vec4 dual, vec4 stretch) {
    return rotate(real, at * stretch.w + stretch.xyz) + 2.0 * (real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz));
}

// Sets `point`, `worldNormal` and `tint` for a vertex at rest, whose bones are the entries `own` of the palette.
// `Deformation` says how they are blended, and why.
void deform(vec3 restPoint, vec3 restNormal, ivec4 own) {
    vec4 real = vec4(0.0), dual = vec4(0.0), stretch = vec4(0.0);
    vec4 first = palette[3 * own.x];
    float ofFingers = 0.0;
    point = worldNormal = vec3(0.0);
    tint = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        mat3x4 bone = mat3x4(palette[3 * own[i]], palette[3 * own[i] + 1], palette[3 * own[i] + 2]);
        float weight = dot(bone[0], first) < 0.0 ? -weights[i] : weights[i];
        real += weight * bone[0];
        dual += weight * bone[1];
        stretch += weights[i] * bone[2];
        vec3 bentPoint = restPoint, bentNormal = restNormal;
#ifdef SPRINGS
        vec4 bend = texelFetch(bends, ivec2(0, springs[i]), 0);
        bentPoint = rotate(bend, restPoint) + texelFetch(bends, ivec2(1, springs[i]), 0).xyz;
        bentNormal = rotate(bend, restNormal);
#endif
        point += weights[i] * moved(bentPoint, bone[0], bone[1], bone[2]);
        worldNormal += weights[i] * rotate(bone[0], bentNormal);
        int inHands = own[i] + FIRST_BONE - BODY_JOINT_COUNT;
        int hand = inHands < BONE_COUNT ? 0 : 1;
        int phalanx = inHands - hand * BONE_COUNT - HAND_BONE - 1;
        // The first bone of a finger takes less of its tint, and the thumb's lies in the palm.
        float share = phalanx == 0 ? 0.1 : phalanx % 3 == 0 ? 0.85 : 1.0;
        if (phalanx < 0 || phalanx >= 15) continue;
        tint += weights[i] * share * fingerTints[5 * hand + phalanx / 3];
        ofFingers += weights[i];
    }
    dual /= length(real);
    real = normalize(real);
    // The built-in hands were made for dual quaternions throughout.
    float dualShare = FIRST_BONE > 0 ? 1.0 : min(ofFingers / KNUCKLE_WEIGHT, 1.0);
    point = mix(point, moved(restPoint, real, dual, stretch), dualShare);
    worldNormal = normalize(mix(worldNormal, rotate(real, restNormal), dualShare));
}

// Sets `visibility` from `lift` above the skin, so that no bone shades the skin that it carries.
void occlude(float lift) {
    visibility = vec2(1.0);
#ifdef FINE
    vec3 above = point + lift * worldNormal;
    for (int i = 0; i < 2 * CAPSULES; i += 2) {
        visibility.x = min(visibility.x, lampVisibility(above, capsules[i], capsules[i + 1]));
        visibility.y *= skyVisibility(above, worldNormal, capsules[i], capsules[i + 1]);
    }
#endif
}
#endif

// Light spreads under skin, red furthest, so shadows have warm edges.
const vec3 SKIN_SPREAD = vec3(0.42, 0.2, 0.14);

// Near the keys, the arms and the body recede from the lamp.
float receding() {
    return 1.0 - 0.6 * ease(110.0, 330.0, point.z);
}

// A playing finger's `tint`, whose colour is already multiplied by its strength, laid over `albedo`.
vec3 tinted(vec3 albedo, vec4 tint) {
    // It is deeper than a key's, so that a finger stands out from its own key.
    vec3 own = tint.rgb / max(tint.a, 1e-3);
    return mix(albedo, own * (0.45 + 0.55 * own), 0.96 * ease(0.15, 0.85, tint.a));
}
