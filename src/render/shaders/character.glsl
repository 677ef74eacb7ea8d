SHARED vec3 point, worldNormal, tone;
SHARED vec2 place;
// How much of the lamp and of the sky reach here, and how much of the surface is not arm.
SHARED vec3 visibility;
SHARED vec4 tint;

#ifdef VERTEX
uniform mat4 camera;
// The three rows of each bone's matrix.
uniform vec4 palette[3 * SKIN_BONE_COUNT];
uniform vec4 capsules[2 * BODY_CAPSULE_COUNT];
uniform vec4 fingerTints[10];
in vec3 position, normal, colour;
in vec2 uv;
in vec4 bones, weights;

void main() {
    mat3x4 rows = mat3x4(0.0);
    float trunk = 0.0;
    tint = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        int bone = int(bones[i]);
        rows += weights[i] * mat3x4(palette[3 * bone], palette[3 * bone + 1], palette[3 * bone + 2]);
        trunk += bone < BODY_JOINT_COUNT || bone >= FIRST_EYE_BONE ? weights[i] : 0.0;
        int side = bone < BODY_JOINT_COUNT + BONE_COUNT ? 0 : 1;
        int phalanx = bone - BODY_JOINT_COUNT - side * BONE_COUNT - HAND_BONE - 1;
        if (phalanx >= 0 && phalanx < 15) tint += weights[i] * tintShare(phalanx) * fingerTints[5 * side + phalanx / 3];
    }
    point = vec4(position, 1.0) * rows;
    worldNormal = normalize(vec4(normal, 0.0) * rows);
    tone = colour;
    place = uv;
    visibility = vec3(1.0, 1.0, trunk);
#ifdef FINE
    vec3 above = point + 22.0 * worldNormal;
    for (int i = 0; i < 2 * BODY_CAPSULE_COUNT; i += 2) {
        visibility.x = min(visibility.x, lampVisibility(above, capsules[i], capsules[i + 1]));
        visibility.y *= skyVisibility(above, worldNormal, capsules[i], capsules[i + 1]);
    }
    visibility.xy *= 1.0 - vec2(0.9, 0.5) * ease(-60.0, -130.0, point.y) * ease(120.0, -40.0, point.z) * ease(720.0, 640.0, abs(point.x - KEYBOARD_MIDDLE_MM));
#endif
    gl_Position = camera * vec4(point, 1.0);
}
#else
uniform vec3 eye, shade;
uniform vec4 base;
uniform sampler2D baseMap, shadeMap;
// The kind of shading, the roughness, and the two edges of a toon's shade.
uniform vec4 surface;
// The least alpha that is drawn, and whether alpha blends.
uniform vec2 cutOut;
// `wide` is 1 in a view of the whole room, and `overShoulder` for a camera behind the pianist.
uniform float wide, overShoulder, opacity;
out vec4 result;

// Near the keys, the head and the trunk give way wherever they would hide them, and wholly to a camera behind them.
float presence() {
    vec3 sight = point - eye;
    vec2 behind = point.xz - sight.xz * point.y / min(sight.y, -1e-3);
    float overKeys = ease(70.0, 10.0, behind.y) * ease(-230.0, -170.0, behind.y) * ease(720.0, 640.0, abs(behind.x - KEYBOARD_MIDDLE_MM));
    float hides = max(overKeys * ease(0.0, 30.0, point.y), overShoulder * ease(70.0, 190.0, point.y));
    return 1.0 - hides * visibility.z * (1.0 - wide);
}

void main() {
    vec4 texel = texture(baseMap, place);
    float alpha = base.a * texel.a;
    float cover = mix(1.0, alpha, cutOut.y) * presence() * opacity;
    if (alpha < cutOut.x || cover < 0.02) discard;
    vec3 albedo = tinted(base.rgb * tone * linear(texel.rgb), tint);
    vec3 normal = normalize(gl_FrontFacing ? worldNormal : -worldNormal);
    vec3 toEye = normalize(eye - point);
    vec2 open = clamp(visibility.xy, 0.0, 1.0);
    vec3 light = albedo;
    if (surface.x == TOON) {
        float facing = dot(normal, normalize(LAMP + wide * FRONT));
        vec3 dark = tinted(shade * linear(texture(shadeMap, place).rgb), tint * vec4(0.7, 0.7, 0.7, 1.0));
        light = mix(dark, albedo, clamp((facing - surface.z) / (surface.w - surface.z), 0.0, 1.0));
    } else if (surface.x != UNLIT) {
        // Light spreads under skin, red furthest.
        vec3 spread = surface.x == SKIN ? vec3(0.42, 0.2, 0.14) : vec3(0.1);
        vec3 direct = max((dot(normal, LAMP) + spread) / (1.0 + spread), 0.0);
        vec3 front = max((dot(normal, FRONT) + spread) / (1.0 + spread), 0.0);
        vec3 around = SKY_COLOUR * (0.55 + 0.3 * normal.y) + FILL_COLOUR * max(dot(normal, FILL), 0.0);
        light = albedo * (LAMP_COLOUR * (0.8 * direct * direct * open.x + FRONT_STRENGTH * wide * front * open.y) + around * open.y);
        float polish = 1.0 - surface.y;
        float gloss = 2.0 + 70.0 * polish * polish * polish;
        float grazing = 1.0 - max(dot(normal, toEye), 0.0);
        light += LAMP_COLOUR * (0.006 + 0.16 * polish * polish) * (open.x * highlight(normal, toEye, LAMP, gloss) + wide * highlight(normal, toEye, FRONT, gloss));
        light += FILL_COLOUR * 0.16 * grazing * grazing * grazing * open.y;
    }
    result = vec4(display(light * mix(receding(point), 1.0, wide)), 1.0) * cover;
}
#endif
