SHARED vec3 point, worldNormal;
flat SHARED float material;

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
    material = nodeAndMaterial.y;
    gl_Position = camera * vec4(point, 1.0);
}
#else
uniform vec3 eye;
// Those of one body or of two.
uniform vec4 capsules[4 * BODY_CAPSULE_COUNT];
uniform float capsuleCount;
uniform vec4 benches[2];
uniform vec4 ground;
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
    return max(piano * ease(-110.0, -170.0, point.y), max(under(atBench, benches[0], blur), under(atBench, benches[1], blur)) * step(point.y, -351.0));
}

vec3 planks(vec2 place) {
    vec2 board = place / vec2(125.0, 1400.0);
    board.y += fract(sin(floor(board.x) * 12.99) * 437.6);
    float tone = fract(sin(dot(floor(board), vec2(7.13, 3.71))) * 915.3);
    vec2 edge = (0.5 - abs(fract(board) - 0.5)) * vec2(125.0, 1400.0) / (fwidth(place) + 1.0);
    float grain = sin(place.x * 0.33 + 5.0 * sin(place.y * 0.004 + 20.0 * tone)) * ease(9.0, 3.0, fwidth(place.x));
    return mix(vec3(0.15, 0.072, 0.032), vec3(0.25, 0.13, 0.058), tone) * (1.0 + 0.07 * grain) * (0.5 + 0.5 * ease(0.0, 1.1, min(edge.x, edge.y)));
}

void main() {
    vec3 normal = normalize(worldNormal);
    vec3 toEye = normalize(eye - point);
    vec3 albedo = vec3(0.0035);
    vec3 sheen = vec3(0.0);
    float grazing = 1.0 - max(dot(normal, toEye), 0.0);
    float shine = 0.07;
    float gloss = 14.0;
    float blur = fwidth(point.x);
    vec3 boards = planks(point.xz);
    // A ground that is keyed out has no floor.
    if (material == FLOOR && ground.r == 0.0) discard;

    if (material == FLOOR) {
        albedo = boards;
        shine = 0.02;
    } else if (material == LACQUER) {
        vec3 bounce = reflect(-toEye, normal);
        sheen = mix(vec3(0.006, 0.0036, 0.002), vec3(0.004, 0.0043, 0.0055), ease(-0.5, 0.0, bounce.y)) * (0.35 + 2.2 * grazing * grazing);
        sheen += 0.09 * highlight(normal, toEye, normalize(vec3(0.55, -0.2, -0.81)), 150.0);
        gloss = 45.0;
    } else if (material == LEATHER) {
        albedo = vec3(0.075, 0.014, 0.014);
        shine = 0.03;
    } else if (material == BRASS) {
        albedo = vec3(0.42, 0.27, 0.08);
        shine = 0.3;
        // Under the lid: strings over a dark soundboard, between the iron frame's struts.
        if (point.y > 0.0) {
            float across = point.x + 0.12 * point.z;
            float strut = ease(0.40, 0.43, abs(fract(across / 310.0) - 0.5));
            float strings = 0.5 + 0.5 * sin(across * 0.3) * ease(14.0, 5.0, blur);
            albedo = mix(mix(vec3(0.05, 0.028, 0.012), vec3(0.17, 0.13, 0.08), strings), 0.6 * albedo, max(strut, step(-590.0, point.z)));
            shine = 0.03;
        }
    }

    float lamp = 1.0 - furniture(LAMP, 70.0);
    float sky = 1.0 - 0.6 * furniture(vec3(0.0, 1.0, 0.0), 330.0);
    vec3 above = point + 14.0 * normal;
    for (int i = 0; i < 2 * int(capsuleCount); i += 2) {
        lamp = min(lamp, lampVisibility(above, capsules[i], capsules[i + 1]));
        sky *= skyVisibility(above, normal, capsules[i], capsules[i + 1]);
    }
    vec3 light = LAMP_COLOUR * 0.75 * max(dot(normal, LAMP), 0.0) * lamp
        + (SKY_COLOUR * (0.6 + 0.3 * normal.y) + LAMP_COLOUR * 0.5 * max(dot(normal, FRONT), 0.0)) * sky;
    vec3 specular = LAMP_COLOUR * shine * (lamp * highlight(normal, toEye, LAMP, gloss) + 0.5 * highlight(normal, toEye, FRONT, 3.0 * gloss) * step(FELT, material));
    colour = vec4(display(albedo * light + sheen + specular), 1.0);
    if (material == FLOOR) colour = mix(colour, ground, ease(1300.0, 3800.0, length(point.xz - vec2(800.0, 0.0))));
}
#endif
