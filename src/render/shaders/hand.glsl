SHARED vec3 bindPosition;
SHARED vec3 tone;
flat SHARED vec3 nailBed;
// Palm, the material (0 skin, 1 cuff, 2 sleeve), and how strongly the skin is creased.
SHARED vec3 kind;
// Across and along the nail, from -1 to 1; across and along the nearest knuckle, in millimetres.
SHARED vec4 markCoords;
// The light that does not come from the lamp, and how much of the lamp's reaches under the skin.
SHARED vec3 ambient, lamp;
// The millimetres of skin that a pixel covers.
SHARED float pixel;
#ifdef FINE
// The skin's blotches, and the noise whose zeros are the veins.
SHARED vec2 noise;
#endif

#ifdef VERTEX
// From the mesh's hand space to the world. It mirrors the left hand, whose `side` is 0.
uniform mat4 world;
uniform float side;
// The pixels that a millimetre takes at a distance of one.
uniform float focal;
// From 0 for a thumb beside the hand to 1 for one under the palm.
uniform float opposition;
// The second joint and the pad of the thumb.
uniform vec3 thumb[2];
in vec4 complexion, marks;

// 1 at the `centre` of a muscle in the mesh, fading to nothing beyond its `radii`.
float within(vec3 centre, vec3 radii) {
    vec3 offset = (position - centre) / radii;
    return exp(-dot(offset, offset));
}

// How the flesh moves in the hand's frame as the thumb passes under. The muscle between the thumb and the index
// bulges where the skin would fold in, the ball of the thumb swells, and the palm's outer edge comes to meet it.
vec3 flesh() {
    vec3 web = vec3(-15.0, 0.0, 3.0) * within(vec3(-38.0, 60.0, -12.0), vec3(20.0, 18.0, 22.0));
    vec3 ball = 4.0 * normal * within(vec3(-18.0, 32.0, -28.0), vec3(20.0, 22.0, 14.0));
    vec3 edge = vec3(-3.0, 0.0, -5.0) * within(vec3(42.0, 52.0, -8.0), vec3(22.0, 30.0, 40.0));
    return opposition * (web + ball + edge);
}

// From 0 to 1, how far the skin at `point` hides the thumb from the eye.
float overThumb() {
    vec3 sight = normalize(point - eye);
    vec3 start = thumb[0] - point;
    vec3 axis = thumb[1] - thumb[0];
    vec3 flatStart = start - sight * dot(start, sight);
    vec3 flatAxis = axis - sight * dot(axis, sight);
    float share = clamp(-dot(flatStart, flatAxis) / (dot(flatAxis, flatAxis) + 1e-3), 0.0, 0.9);
    return ease(13.0, 6.0, length(flatStart + flatAxis * share)) * ease(12.0, 20.0, dot(start + axis * share, sight));
}

// Smooth noise from -1 to 1, with about one blotch in a unit of length.
float valueNoise(vec3 p) {
    vec3 cell = floor(p);
    vec3 f = fract(p);
    f = f * f * (3.0 - 2.0 * f);
    vec4 corners = dot(cell, vec3(1.0, 57.0, 113.0)) + vec4(0.0, 57.0, 113.0, 170.0);
    vec4 a = fract(corners * 0.1031);
    vec4 b = fract((corners + 1.0) * 0.1031);
    a *= a + 33.33;
    b *= b + 33.33;
    vec4 along = mix(fract(2.0 * a * a), fract(2.0 * b * b), f.x);
    vec2 across = mix(along.xz, along.yw, f.y);
    return 2.0 * mix(across.x, across.y, f.z) - 1.0;
}

// Sets `ambient` and `lamp`. They change slowly over the skin, and so need not be found for each pixel.
void light() {
    float isSkin = step(complexion.z, 0.5), grazing = 1.0 - max(dot(worldNormal, normalize(eye - point)), 0.0);
    vec3 spread = mix(vec3(0.15), SKIN_SPREAD, isSkin);
    lamp = LAMP_COLOUR * 0.95 * mix(vec3(visibility.x), vec3(sqrt(visibility.x)), vec3(0.8, 0.15, 0.0) * isSkin);
    // The white keys light the hand from below.
    ambient = mix(vec3(0.26, 0.21, 0.17) * ease(70.0, -10.0, point.z) + 0.04, SKY_COLOUR * 0.62, 0.5 + 0.5 * worldNormal.y);
    // Light that has been under the skin comes out red, most of all where the skin turns away.
    ambient *= mix(vec3(1.0), vec3(1.0, 0.62, 0.5), grazing * isSkin);
    ambient = (ambient + FILL_COLOUR * max(dot(worldNormal, FILL), 0.0)) * mix(vec3(visibility.y), vec3(sqrt(visibility.y)), 2.0 * spread);
    ambient += LAMP_COLOUR * 0.6 * FRONT_STRENGTH * stageLight * max((dot(worldNormal, FRONT) + spread) / (1.0 + spread), 0.0);
    // A playing finger is still seen in the shade of its own hand.
    ambient += 0.16 * tint.a;
}

void main() {
    int forearm = int(side) * BONE_COUNT;
    int wrist = 3 * (forearm + HAND_BONE);
    deform((world * vec4(position, 1.0)).xyz, mat3(world) * normal, ivec4(bones) + forearm);
    point += rotate(palette[wrist], mat3(world) * flesh() * palette[wrist + 2].w);
    bindPosition = position;
    // A thumb that plays under the hand shows faintly through it.
    tint += 0.5 * (1.0 - tint.a) * overThumb() * fingerTints[5 * int(side)];
    tone = mix(skin[0], skin[1], complexion.y) * mix(vec3(1.0), vec3(1.02, 0.76, 0.76), complexion.x);
    nailBed = mix(skin[1], vec3(0.74, 0.40, 0.37), 0.6);
    kind = complexion.yzw;
    markCoords = marks;
    occlude(3.5);
    light();
#ifdef FINE
    noise = vec2(valueNoise(position * 0.11), valueNoise(vec3(position.x * 0.062, position.y * 0.021, 0.5)));
#endif
    gl_Position = camera * vec4(point, 1.0);
    pixel = gl_Position.w / focal * (0.7 + 0.75 / max(dot(worldNormal, normalize(eye - point)), 0.2));
}
#else
out vec4 colour;

#ifdef FINE
// Tilts the normal as if the surface stood `height` proud.
vec3 embossed(vec3 normal, float height) {
    vec3 right = dFdx(point);
    vec3 up = dFdy(point);
    vec3 a = cross(up, normal);
    vec3 b = cross(normal, right);
    float area = dot(right, a);
    return normalize(abs(area) * normal - sign(area) * (dFdx(height) * a + dFdy(height) * b));
}
#endif

void main() {
    vec3 normal = normalize(worldNormal);
    vec3 toEye = normalize(eye - point);
    vec3 albedo = tone;
    // Multisampling reads a little outside a triangle, where these can leave their range.
    vec2 open = clamp(visibility, 0.0, 1.0);

    // The nail: a pink bed with a pale moon and free edge, in a fold of skin.
    vec2 squared = markCoords.xy * markCoords.xy;
    float rim = sqrt(sqrt(dot(squared, squared)) * 0.6 + 0.4 * (squared.x + squared.y));
    // The chart is a view from above, so it also covers the pad.
    rim += 1.5 * ease(0.1, 0.6, kind.x);
    float soft = 0.03 + 0.1 * pixel;
    float nail = 1.0 - ease(1.0 - soft, 1.0 + soft, rim);
    vec3 bed = mix(nailBed, vec3(0.80, 0.60, 0.54), 0.5 * ease(0.62, 0.42, length(markCoords.xy - vec2(0.0, -1.1))));
    bed = mix(bed, vec3(0.84, 0.70, 0.60), 0.8 * ease(0.68, 0.84, markCoords.y + 0.14 * squared.x));
    float fold = ease(0.3, 0.0, abs(rim - 1.04));
    albedo = mix(albedo, bed, nail) * (1.0 - fold * vec3(0.1, 0.2, 0.2));

#ifdef FINE
    // The grain is a few waves that the blotches push about.
    vec3 waves = abs(fract(bindPosition * mat3(0.41, 0.17, 0.2, -0.19, 0.37, 0.29, 0.23, -0.31, 0.33) + noise.xyx * vec3(2.9, 4.3, -3.7)) - 0.5);
    float mottle = noise.x;
    float grain = 9.0 * (waves.x - 0.25) * (waves.y + waves.z - 0.5) * ease(1.6, 0.5, pixel);
    // Wrinkles bow around each knuckle. They fade where they would be finer than a pixel.
    float along = markCoords.w * (1.0 + 0.012 * markCoords.z * markCoords.z) + 0.5 * mottle + 0.25 * grain;
    float wrinkle = kind.z * ease(7.5, 1.5, abs(along)) * ease(0.2, 1.0, 1.0 - 2.0 * ease(0.0, 0.5, abs(fract(along * 0.525 + 0.5) - 0.5))) * ease(1.9, 0.7, pixel);
    // Veins wander over the back of the hand.
    float back = ease(78.0, 55.0, bindPosition.y) * ease(-45.0, 5.0, bindPosition.y) * ease(2.0, 9.0, bindPosition.z);
    float vein = back * ease(0.16, 0.0, abs(noise.y));
    float bare = (1.0 - nail) * step(kind.y, 0.5);
    albedo *= 1.0 + bare * (mottle * vec3(0.025, 0.055, 0.06) + 0.025 * grain - wrinkle * vec3(0.1, 0.16, 0.16) - vein * vec3(0.07, 0.03, 0.0));
    normal = embossed(normal, bare * (0.03 * grain - 0.1 * wrinkle + 0.15 * vein) - 0.12 * fold);
#endif

    albedo = tinted(albedo, tint * (1.0 - 0.3 * nail));
    float grazing = 1.0 - max(dot(normal, toEye), 0.0);
    float lit = dot(normal, LAMP);
    float shine = mix(0.055, 0.22, nail);
    vec3 direct = max((lit + SKIN_SPREAD) / (1.0 + SKIN_SPREAD), 0.0);
#ifdef SLEEVES
    if (kind.y > 0.5) {
        albedo = kind.y > 1.5 ? vec3(0.020, 0.022, 0.030) * (1.0 + 2.0 * grazing * grazing) : vec3(0.56, 0.56, 0.58);
        direct = vec3(max((lit + 0.15) / 1.15, 0.0));
        shine = 0.003;
    }
#endif
    vec3 light = lamp * direct * mix(direct, vec3(1.0), 0.25) + ambient;
    vec3 specular = LAMP_COLOUR * shine * open.x * ease(0.0, 0.3, lit) * highlight(normal, toEye, LAMP, mix(13.0, 40.0, nail))
        + FILL_COLOUR * 4.0 * shine * open.y * grazing * grazing * max(dot(normal, FILL) + 0.3, 0.0);
    float pool = mix(receding(), 0.9, stageLight);
    float alpha = min(opacity * (1.0 + grazing * grazing), 1.0);
    colour = vec4(display(glowingFigure((albedo * light + specular) * pool, albedo * open.y, point, normal)), 1.0) * alpha;
}
#endif
