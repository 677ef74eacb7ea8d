SHARED vec3 point, worldNormal, seenAt;
// The colour that a fast picture gives to what is black.
SHARED vec3 rough;
// The light of the lamp and that from all around, where nothing shades them, and the place in the shadows' map.
SHARED vec3 direct, ambient;
SHARED vec2 inMap;
// The millimetres across the keys that a pixel covers.
SHARED float pixel;
// The tint's colour and strength, and the key's middle.
flat SHARED vec4 tint;
flat SHARED float middle;
GIVEN vec3 eye;
GIVEN vec4 area;
GIVEN vec2 ends;
// Its place, and whether it is marked.
GIVEN vec2 middleC;
// The size in pixels, and whether `mirrored` holds the hands.
GIVEN vec3 picture;
#ifdef GLOW
// The light that the key gives off.
flat SHARED vec3 glow;
#endif

// The lamp's pool fades towards the fallboard.
float pool() {
    return 0.74 + 0.26 * ease(-165.0, -40.0, point.z);
}

vec3 ebonyAlbedo() {
    return mix(vec3(0.008, 0.008, 0.009), tint.rgb * 0.36, tint.a * (0.4 + 0.6 * tint.a));
}

vec3 ebonySheen(vec3 normal, vec3 toEye) {
    float grazing = 1.0 - max(dot(normal, toEye), 0.0);
    return vec3(0.010, 0.0105, 0.013) * (0.4 + 5.0 * grazing * grazing) * max(normal.y + 0.2, 0.0);
}

#ifdef VERTEX
uniform mat4 camera;
// Each key's angle, middle and glow, and its tint.
uniform vec3 keys[KEY_COUNT];
uniform vec4 tints[KEY_COUNT];
in vec3 position, normal;
// The key, or -1, and the material.
in vec2 nodeAndMaterial;

const float PIVOT = -KEY_PIVOT_MM;

// How many pixels away from `point` another appears that is `step` from it.
vec2 onScreen(vec3 step) {
    vec4 from = camera * vec4(point, 1.0), to = camera * vec4(point + step, 1.0);
    return 0.5 * picture.xy * (to.xy / to.w - from.xy / from.w);
}

void main() {
    vec3 key = nodeAndMaterial.x < 0.0 ? vec3(0.0) : keys[int(nodeAndMaterial.x)];
    mat2 rock = mat2(cos(key.x), sin(key.x), -sin(key.x), cos(key.x));
    point = vec3(position.x, rock * (position.yz - vec2(0.0, PIVOT)) + vec2(0.0, PIVOT));
    worldNormal = vec3(normal.x, rock * normal.yz);
    tint = nodeAndMaterial.x < 0.0 ? vec4(0.0) : tints[int(nodeAndMaterial.x)];
    middle = key.y;
#ifdef GLOW
    glow = key.z * (tint.rgb + 1e-3) / (max(tint.r, max(tint.g, tint.b)) + 1e-3);
#endif
    direct = LAMP_COLOUR * 0.88 * max(dot(worldNormal, LAMP), 0.0);
    ambient = SKY_COLOUR * (0.55 + 0.25 * worldNormal.y) + FILL_COLOUR * max(dot(worldNormal, FILL), 0.0);
    vec2 across = onScreen(vec3(1.0, 0.0, 0.0)), along = onScreen(vec3(0.0, 0.0, 1.0));
    pixel = (abs(along.x) + abs(along.y)) / (abs(across.x * along.y - across.y * along.x) + 1e-4) + 1e-3;
    inMap = (point.xz - area.xy) / area.zw;
    vec3 toEye = normalize(eye - point);
    vec3 ebony = ebonyAlbedo() * (direct + ambient) * pool() + ebonySheen(worldNormal, toEye);
    rough = MATERIAL == LACQUER ? lacquer(worldNormal, toEye, 0.0015) : display(ebony);
    gl_Position = camera * vec4(point, 1.0);
    seenAt = gl_Position.xyw;
}
#else
uniform sampler2D shadows, mirrored;
out vec4 colour;

// The distance from a place on the keyboard to the nearest black key; negative under one.
float toBlack(vec2 place) {
    float x = mod(place.x - FIRST_C_MM, OCTAVE_MM);
    vec4 gaps = abs(x - vec4(C_SHARP_MM, D_SHARP_MM, F_SHARP_MM, G_SHARP_MM));
    float across = min(min(min(gaps.x, gaps.y), min(gaps.z, gaps.w)), abs(x - A_SHARP_MM)) - BLACK_HALF_WIDTH_MM;
    vec2 outside = vec2(place.x < ends.x + 12.0 || place.x > ends.y - 14.0 ? 20.0 : across, place.y + KEY_HEAD_MM);
    return length(max(outside, 0.0)) + min(max(outside.x, outside.y), 0.0);
}

void main() {
#if !defined(FINE) && !defined(GLOW)
    if (MATERIAL == LACQUER || MATERIAL == EBONY) {
        colour = vec4(rough, 1.0);
        return;
    }
#endif
    vec3 normal = normalize(worldNormal);
    vec3 toEye = normalize(eye - point);
    // A shadow would not show on the black case.
    vec4 shade = MATERIAL == LACQUER ? vec4(1.0) : texture(shadows, inMap);
    float lamp = MATERIAL == IVORY ? shade.r : shade.g;
    float sky = shade.a * shade.a;
    vec3 albedo;
    vec3 sheen = vec3(0.0);
    float shine;

    if (MATERIAL == IVORY) {
        albedo = vec3(0.80, 0.785, 0.74);
        vec2 fromDot = point.xz - vec2(middleC.x, -9.0);
        float dotted = middleC.y * ease(9.6, 5.3, dot(fromDot, fromDot));
        albedo = mix(albedo, vec3(0.42, 0.05, 0.06), dotted);
        // The black keys' shadows, the gaps between the keys, and the well that a pressed key sinks into.
        lamp *= ease(-2.5, 2.5, toBlack(point.xz + LAMP.xz * (7.0 - point.y) / LAMP.y));
#ifdef FINE
        sky *= 0.5 + 0.5 * ease(-1.0, 7.0, toBlack(point.xz));
#endif
        float side = abs(point.x - middle);
        float blur = pixel;
        float well = ease(0.0, -10.0, point.y);
        sky *= 1.0 - 0.45 * well * ease(3.0, 11.0, side);
        lamp *= 1.0 - 0.8 * well * ease(-5.0, -10.0, point.x - middle);
        albedo *= 1.0 - 0.75 * ease(11.2 - 1.2 * blur, 11.3, side) * min(1.0, 1.0 / blur);
        albedo = mix(albedo, tint.rgb * 0.9, 0.62 * tint.a);
        shine = 0.04;
    } else if (MATERIAL == EBONY) {
        albedo = ebonyAlbedo();
        sheen = ebonySheen(normal, toEye) * sky;
        shine = 0.12;
    } else if (MATERIAL == FELT) {
        albedo = vec3(0.24, 0.012, 0.02);
        shine = 0.0;
    } else {
        albedo = vec3(0.002);
        shine = 0.0;
        vec3 bounce = reflect(-toEye, normal);
        vec3 seen = studio(bounce);
        sheen = seen * fresnel(normal, toEye);
#if defined(FINE) && defined(FALLBOARD)
        // Its face mirrors the keys with their shadows, and the hands over them.
        vec2 place = point.xz + bounce.xz * point.y / max(-bounce.y, 1e-3);
        float blur = pixel + 0.02 * point.y;
        float within = ease(0.0, -6.0, place.y) * step(ends.x, place.x) * step(place.x, ends.y);
        float gaps = ease(11.8, 11.0 - blur, abs(mod(place.x, OCTAVE_MM / 7.0) - OCTAVE_MM / 14.0));
        float keys = ease(-blur, blur, toBlack(place)) * (0.6 + 0.4 * gaps) * (0.35 + 0.65 * texture(shadows, (place - area.xy) / area.zw).r);
        vec2 onPicture = 0.5 + 0.5 * seenAt.xy / seenAt.z, aside = vec2(0.4, 1.0) / picture.xy;
        vec4 hands = texture(mirrored, onPicture + aside) + texture(mirrored, onPicture - aside);
        hands *= 0.5 * picture.z;
        vec3 before = 0.8 * keys * within * LAMP_COLOUR * (1.0 - hands.a) + 3.4 * linear(hands.rgb);
        sheen = before * (0.45 + 0.55 * ease(66.0, 10.0, point.y)) * fresnel(normal, toEye);
#endif
    }

    vec3 light = direct * lamp * (0.55 + 0.45 * sky) + ambient * sky;
#ifdef FINE
    sheen += LAMP_COLOUR * shine * lamp * highlight(normal, toEye, LAMP, 45.0);
#endif
    vec3 lit = albedo * light * pool() + sheen;
#ifdef GLOW
    // Black keys show the notes' light in their polish. A lit key is brightest where its note comes in.
    lit = glowing(lit, (MATERIAL == EBONY ? vec3(0.05) : 0.7 * albedo) * (0.3 + 0.7 * sky), point, normal);
    float own = min(1.6 * max(glow.r, max(glow.g, glow.b)), 1.0);
    lit = lit * (1.0 - 0.85 * own) + glow * (0.75 + 0.9 * ease(-30.0, -KEY_LENGTH_MM, point.z)) * (0.45 + 0.55 * sky) * (0.4 + 0.6 * normal.y);
#endif
    colour = vec4(display(lit), 1.0);
}
#endif
