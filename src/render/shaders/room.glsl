SHARED vec3 point, worldNormal, roughLacquer;
GIVEN vec3 eye;
GIVEN vec4 bench;
GIVEN vec4 otherBench;
GIVEN vec4 area;

#ifdef VERTEX
uniform mat4 camera;
// Each node's rotation, then its position and scale.
uniform vec4 nodes[2 * NODE_COUNT];
in vec3 position, normal;
in vec2 nodeAndMaterial;

void main() {
    vec4 rotation = nodes[2 * int(nodeAndMaterial.x)];
    vec4 translation = nodes[2 * int(nodeAndMaterial.x) + 1];
    point = rotate(rotation, position * translation.w) + translation.xyz;
    worldNormal = rotate(rotation, normal);
    roughLacquer = lacquer(worldNormal, normalize(eye - point), 0.0002);
    gl_Position = camera * vec4(point, 1.0);
}
#else
uniform sampler2D shadows;
out vec4 colour;

// How much of a place lies under a rectangle with soft edges.
float under(vec2 place, vec4 box, float blur) {
    vec2 outside = abs(place - (box.xy + box.zw) / 2.0) - (box.zw - box.xy) / 2.0;
    return ease(blur, -blur, length(max(outside, 0.0)) + min(max(outside.x, outside.y), 0.0));
}

// How much of the piano and the bench lies along `towards` from a point below them.
float furniture(vec3 towards, float blur) {
    vec2 atPiano = point.xz + towards.xz * (-110.0 - point.y) / towards.y;
    vec2 atBench = point.xz + towards.xz * (-300.0 - point.y) / towards.y;
    float piano = max(under(atPiano, vec4(-62.0, -760.0, 1284.0, 20.0), blur), under(atPiano, vec4(-62.0, -1540.0, 760.0, -300.0), blur));
    return max(piano * ease(-110.0, -170.0, point.y), max(under(atBench, bench, blur), under(atBench, otherBench, blur)) * step(point.y, -351.0));
}

vec3 planks(vec2 place) {
    vec2 board = place / vec2(125.0, 1400.0);
    board.y += fract(floor(board.x) * 0.618);
    float tone = fract(37.0 * fract(dot(floor(board), vec2(0.113, 0.371))) * fract(dot(floor(board), vec2(0.754, 0.569))));
    vec2 edge = (0.5 - abs(fract(board) - 0.5)) * vec2(125.0, 1400.0) / (fwidth(place) + 1.0);
#ifdef STAGE_LIGHT
    float grain = sin(place.x * 0.33 + 5.0 * sin(place.y * 0.004 + 20.0 * tone)) * ease(9.0, 3.0, fwidth(place.x));
#else
    float grain = 0.0;
#endif
    return mix(vec3(0.15, 0.072, 0.032), vec3(0.25, 0.13, 0.058), tone) * (1.0 + 0.07 * grain) * (0.5 + 0.5 * ease(0.0, 1.1, min(edge.x, edge.y)));
}

// How much of a pixel lies on a row of stripes, each `width` wide, that begin a `pitch` apart along `x`.
float stripes(float x, float pitch, float width, float pixel) {
    float sharp = ease(0.5 * width + pixel, 0.5 * width - pixel, abs(mod(x, pitch) - 0.5 * pitch));
    return mix(sharp, width / pitch, ease(0.25 * pitch, 0.6 * pitch, pixel));
}

// From the keys back: tuning pins in the gilt frame, red felt, the dampers, and strings over a spruce soundboard.
vec3 insides(vec2 place) {
    float pixel = 0.7 * length(fwidth(place));
    float back = -place.y;
    float isBass = step(place.x, 345.0);
    vec3 gilt = vec3(0.36, 0.22, 0.06);
    vec3 albedo = mix(gilt, vec3(0.13, 0.075, 0.03), ease(520.0, 560.0, back)) * (1.0 - 0.85 * step(425.0, back) * step(back, 520.0));
    albedo = mix(albedo, vec3(0.25, 0.012, 0.02), step(372.0, back) * step(back, 402.0));
    float strings = stripes(place.x, 13.7, mix(4.0, 5.0, isBass), pixel) * step(300.0, back);
    albedo = mix(albedo, mix(vec3(0.3), vec3(0.34, 0.15, 0.07), isBass), 0.8 * strings);
    vec2 pin = vec2(mod(place.x + 4.6 * floor(back / 22.0), 13.7) - 6.85, mod(back, 22.0) - 11.0);
    float isPinned = step(264.0, back) * step(back, 352.0) * ease(6.0, 2.0, pixel);
    albedo *= 1.0 - 0.7 * isPinned * ease(5.5, 3.0, length(pin - vec2(1.2, 1.0)));
    albedo = mix(albedo, vec3(0.45), isPinned * ease(3.0 + pixel, 3.0 - pixel, length(pin)));
    float isDamped = step(462.0, back) * step(back, 540.0 - 0.035 * place.x) * step(place.x, 950.0);
    return mix(albedo, vec3(0.006), isDamped * stripes(place.x, 13.7, 11.0, pixel));
}

// The light of the stage, which falls off towards its edge.
float spot() {
    return 0.07 + 0.93 * ease(3300.0, 900.0, length(point.xz - vec2(800.0, -150.0)));
}

void main() {
    vec3 normal = normalize(worldNormal);
    vec3 toEye = normalize(eye - point);
    vec3 albedo = vec3(0.002);
    vec3 sheen = vec3(0.0);
    float shine = 0.0;
    float gloss = 14.0;

    if (MATERIAL == CURTAIN) {
        float around = 150.0 * atan(-normal.z, -normal.x);
        float folds = 0.62 + 0.38 * sin(around + 1.7 * sin(0.38 * around) + sin(0.14 * around));
        float lit = 0.25 + 0.75 * ease(2200.0, -500.0, point.y) * ease(-0.2, 1.0, normal.x);
        colour = vec4(display(vec3(0.013, 0.022, 0.052) * folds * lit), 1.0);
        return;
    } else if (MATERIAL == FLOOR) {
        albedo = planks(point.xz) * spot();
#ifdef STAGE_LIGHT
        shine = 0.02 * spot();
#endif
    } else if (MATERIAL == LACQUER) {
#ifdef FINE
        sheen = studio(reflect(-toEye, normal)) * fresnel(normal, toEye);
        shine = 0.05;
        gloss = 90.0;
#else
        colour = vec4(roughLacquer, 1.0);
        return;
#endif
    } else if (MATERIAL == LEATHER) {
        albedo = vec3(0.075, 0.014, 0.014);
        shine = 0.03;
    } else if (MATERIAL == BRASS) {
        albedo = vec3(0.42, 0.27, 0.08);
        shine = 0.12;
    } else if (normal.y > 0.5) {
        albedo = insides(point.xz);
    }

#ifdef STAGE_LIGHT
    float lamp = 1.0 - furniture(LAMP, 70.0);
    float sky = 1.0 - 0.6 * furniture(vec3(0.0, 1.0, 0.0), 330.0);
    if (MATERIAL == FLOOR || MATERIAL == LEATHER) {
        vec4 shade = texture(shadows, (point.xz - area.xy) / area.zw);
        lamp = min(lamp, MATERIAL == FLOOR ? shade.r : shade.g);
        // The map's ambient light is that on the floor. A bench is darkest where its sitter hides the lamp.
        float open = MATERIAL == FLOOR ? shade.b : 1.0;
        lamp *= open;
        sky *= MATERIAL == FLOOR ? open * shade.a : 0.55 + 0.45 * shade.g;
    }
#else
    // Near the keys, all else recedes from the lamp.
    float lamp = point.y < -200.0 ? 0.03 : 0.04 + 0.16 * ease(-230.0, -300.0, point.z) * ease(-900.0, -350.0, point.z);
    float sky = 1.3 * lamp;
#endif
    vec3 light = LAMP_COLOUR * 0.75 * max(dot(normal, LAMP), 0.0) * lamp
        + (SKY_COLOUR * (0.6 + 0.3 * normal.y) + LAMP_COLOUR * 0.5 * max(dot(normal, FRONT), 0.0)) * sky;
    vec3 specular = LAMP_COLOUR * shine * (lamp * highlight(normal, toEye, LAMP, gloss) + 0.5 * sky * highlight(normal, toEye, FRONT, 3.0 * gloss));
    colour = vec4(display(albedo * light + sheen + specular), 1.0);
}
#endif
