SHARED vec3 tone;
// The places in the maps of the base colour and of the emission.
SHARED vec4 place;
// How much of the surface is not forearm or hand, how much of it is head, how much of an outline's width it has, and how
// much of it lies about an elbow or above.
SHARED vec4 shares;
// The width of the outline that is being drawn, or else 0: in millimetres, and in those for each millimetre of depth.
GIVEN vec2 outlineWidth;
GIVEN vec4 base;
GIVEN vec3 shade;
GIVEN vec3 emission;
// The roughness, and the two edges of a toon's shade.
GIVEN vec3 surface;
// The least alpha that is drawn, whether alpha blends, and the least presence that is drawn.
GIVEN vec3 cutOut;
// An outline's colour, and how far the lit surface multiplies that.
GIVEN vec4 outline;
// It is 1 for a camera behind the pianist.
GIVEN float overShoulder;
// The two heights between which the body gives way to that camera, and the Z of the hips.
GIVEN vec3 fade;
// It is 1 on a dark stage.
GIVEN float dims;

#ifdef VERTEX
in vec3 colour;
in vec4 uv;
uniform sampler2D outlineMap;

float shareOf(int bone) {
    return dot(weights, vec4(equal(ivec4(bones), ivec4(bone))));
}

void main() {
    deform(position, normal, ivec4(bones));
    occlude(22.0);
#ifdef SKIN
    tone = skin[0] * colour;
#else
    tone = base.rgb * colour;
#endif
    place = uv;
    float ofEyes = shareOf(FIRST_EYE_BONE) + shareOf(FIRST_EYE_BONE + 1);
    float ofElbows = shareOf(FIRST_UNTWISTED_BONE) + shareOf(FIRST_UNTWISTED_BONE + 1) + shareOf(LEFT_UPPER_ARM_BONE) + shareOf(RIGHT_UPPER_ARM_BONE);
    shares = vec4(dot(weights, vec4(lessThan(bones, vec4(BODY_JOINT_COUNT)))) + ofEyes, shareOf(HEAD_BONE) + ofEyes, 1.0, ofElbows);
#ifdef FINE
    // An outline is the inside of a slightly larger copy of the surface.
    if (outlineWidth != vec2(0.0)) {
        shares.z = textureLod(outlineMap, uv.xy, 0.0).g;
        point += worldNormal * shares.z * (outlineWidth.x + outlineWidth.y * (camera * vec4(point, 1.0)).w);
    }
    // The keyboard shades the legs under it.
    visibility *= 1.0 - vec2(0.9, 0.5) * ease(-60.0, -130.0, point.y) * ease(120.0, -40.0, point.z) * ease(720.0, 640.0, abs(point.x - KEYBOARD_MIDDLE_MM));
#endif
    gl_Position = camera * vec4(point, 1.0);
}
#else
uniform sampler2D baseMap, shadeMap, emissionMap;
out vec4 result;

// From 0 to 1, how far the body gives way to a camera behind it. Hair goes with its head, however low it hangs.
float givenWay() {
    return shares.x * max(ease(fade.x, fade.y, point.y), ease(0.0, 0.5, shares.y));
}

// Near the keys, the head and the trunk also fade wherever they would hide them.
float hidesKeys() {
    vec3 sight = point - eye;
    vec2 behind = point.xz - sight.xz * point.y / min(sight.y, -1e-3);
    float overKeys = ease(70.0, 10.0, behind.y) * ease(-230.0, -170.0, behind.y) * ease(720.0, 640.0, abs(behind.x - KEYBOARD_MIDDLE_MM));
    return overKeys * ease(0.0, 30.0, point.y) * shares.x * (1.0 - stageLight);
}

// A body that gives way is open, and shows its insides and the layers of its clothes. So all of those lie in the dark.
float darkness(float gone) {
    bool isInside = !gl_FrontFacing || outlineWidth != vec2(0.0);
    float back = point.z / fade.z;
    float nearTrunk = isInside ? max(ease(0.2, 0.5, back), ease(0.0, 0.3, shares.x)) : ease(0.4 - 0.2 * shares.x, 0.8 - 0.3 * shares.x, back);
    float underKeys = shares.x * ease(-110.0, -260.0, point.y);
    return dims * overShoulder * max(ease(0.0, 0.6, gone), max(max(nearTrunk, underKeys), ease(0.0, 1.0, shares.w)));
}

void main() {
    // Every map is read before the `discard`, after which the derivatives that choose a mipmap are undefined.
    vec4 texel = vec4(1.0);
    vec3 glow = emission, spread = vec3(0.1);
#ifdef BASE_MAP
    texel = texture(baseMap, place.xy);
#endif
#ifdef EMISSION_MAP
    glow *= linear(texture(emissionMap, place.zw).rgb);
#endif
#if defined(TOON)
    vec3 shadeColour = shade * linear(texture(shadeMap, place.xy).rgb);
#elif defined(SKIN)
    spread = SKIN_SPREAD;
#endif
    float alpha = base.a * texel.a;
    float gone = givenWay();
    float presence = (1.0 - overShoulder * mix(gone, ease(0.5, 1.0, gone), dims)) * (1.0 - hidesKeys());
    float cover = mix(1.0, alpha, cutOut.y) * presence * opacity;
    if (alpha < cutOut.x || presence < cutOut.z || cover < 0.02 || shares.z < 0.02) discard;
    vec3 albedo = tinted(tone * linear(texel.rgb), tint);
    vec3 normal = normalize(gl_FrontFacing ? worldNormal : -worldNormal);
    vec3 toEye = normalize(eye - point);
    vec2 open = clamp(visibility, 0.0, 1.0);
    vec3 light = albedo;
#if defined(TOON)
    float facing = dot(normal, normalize(LAMP + stageLight * FRONT));
    vec3 dark = tinted(shadeColour, tint * vec4(0.7, 0.7, 0.7, 1.0));
    light = mix(dark, albedo, clamp((facing - surface.y) / (surface.z - surface.y), 0.0, 1.0));
#elif !defined(UNLIT)
    vec3 direct = max((dot(normal, LAMP) + spread) / (1.0 + spread), 0.0);
    vec3 front = max((dot(normal, FRONT) + spread) / (1.0 + spread), 0.0);
    vec3 around = SKY_COLOUR * (0.55 + 0.3 * normal.y) + FILL_COLOUR * max(dot(normal, FILL), 0.0);
    light = albedo * (LAMP_COLOUR * (0.8 * direct * direct * open.x + FRONT_STRENGTH * stageLight * front * open.y) + around * open.y);
    float polish = 1.0 - surface.x;
    float gloss = 2.0 + 70.0 * polish * polish * polish;
    float grazing = 1.0 - max(dot(normal, toEye), 0.0);
    light += LAMP_COLOUR * (0.006 + 0.16 * polish * polish) * (open.x * highlight(normal, toEye, LAMP, gloss) + stageLight * highlight(normal, toEye, FRONT, gloss));
    light += FILL_COLOUR * 0.16 * grazing * grazing * grazing * open.y;
#endif
    light = glowingFigure(light, albedo, point, normal);
    // A glow gives way to the tint of a playing finger.
    light += tinted(glow, vec4(0.0, 0.0, 0.0, tint.a));
    if (outlineWidth != vec2(0.0)) light = outline.rgb * mix(vec3(1.0), light, outline.a);
    result = vec4(display(light * mix(receding(), 1.0, stageLight)) * (1.0 - darkness(gone)), 1.0) * cover;
}
#endif
