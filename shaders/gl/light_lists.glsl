// Clustered shading: a point visits only the lights of its tile and depth slice.
uniform isampler2D u_clusters;  // where each cluster's list begins, and then the lists
uniform ivec3 u_cluster_grid;
uniform vec2 u_slicing;         // slice = sqrt((depth - x) * y)

int listed_light(int entry) {
    return texelFetch(u_clusters, ivec2(entry & 1023, entry >> 10), 0).r;
}

ivec2 light_list(vec3 point) {
    vec3 pixel = project(point, 1.0);
    vec2 tile = pixel.xy / pixel.z / u_viewport * vec2(u_cluster_grid.xy);
    float slice = sqrt(max(point.z - u_slicing.x, 0.0) * u_slicing.y);
    ivec3 cell = ivec3(clamp(vec3(tile, slice), vec3(0.0), vec3(u_cluster_grid - 1)));
    int cluster = (cell.z * u_cluster_grid.y + cell.y) * u_cluster_grid.x + cell.x;
    return ivec2(listed_light(cluster), listed_light(cluster + 1));
}
