package dev.sluice.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.system.Project;
import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The chart, as a cluster at the pod security level "restricted" judges it. */
class ChartDrill {
    private static final JsonMapper JSON = JsonMapper.shared();

    @AutoClose
    private static Kubernetes cluster;

    @BeforeAll
    static void start() throws IOException {
        cluster = new Kubernetes();
        cluster.createRestrictedNamespace();
    }

    @Test
    void everyObjectAndPodIsAdmitted() throws IOException {
        install("all", "ingress.enabled=true,ingress.tlsSecret=tls,monitoring.dashboard=true,redis.tls.enabled=true");
        List<JsonNode> workloads = objects("all", "deployments,statefulsets");

        assertThat(workloads).hasSize(5);
        for (JsonNode workload : workloads) {
            assertThat(createPod(workload)).contains("created");
        }
        assertThat(objects("all", "services,ingresses,poddisruptionbudgets,configmaps"))
                .extracting(object -> object.get("kind").asString())
                .contains("Service", "Ingress", "PodDisruptionBudget", "ConfigMap");
    }

    @Test
    void aPollerOnItsHostsNetworkNeedsAnotherLevel() {
        install("host", "bacnet.hostNetwork=true");

        assertThatThrownBy(() -> createPod(objects("host", "statefulsets").get(0)))
                .hasMessageContaining("violates PodSecurity");
    }

    @Test
    void newSettingsAreRolledOutAndANewReleaseStopsEveryOlderPodFirst() {
        install("upgraded", "roles.api.replicas=1");
        install("upgraded", "roles.api.replicas=3");
        assertThat(strategies("upgraded")).containsOnly("RollingUpdate");

        install("upgraded", "image.tag=next");
        assertThat(strategies("upgraded")).containsOnly("Recreate");
    }

    private static void install(String release, String values) {
        cluster.helm("upgrade", "--install", release, Project.file("helm").toString(), "--set", values);
    }

    private static List<JsonNode> objects(String release, String kinds) {
        String list =
                cluster.kubectl("get", kinds, "--output=json", "--selector=app.kubernetes.io/instance=" + release);
        return JSON.readTree(list).get("items").valueStream().toList();
    }

    private static Stream<String> strategies(String release) {
        return objects(release, "deployments").stream()
                .map(deployment -> deployment.at("/spec/strategy/type").asString());
    }

    /** As the workload's controller would. The level is enforced on pods alone. */
    private static String createPod(JsonNode workload) throws IOException {
        ObjectNode pod = (ObjectNode) workload.at("/spec/template").deepCopy();
        pod.put("apiVersion", "v1").put("kind", "Pod");
        pod.withObject("/metadata").set("name", workload.at("/metadata/name"));
        for (JsonNode claim : workload.at("/spec/volumeClaimTemplates")) {
            String name = claim.at("/metadata/name").asString();
            pod.withArray("/spec/volumes")
                    .addObject()
                    .put("name", name)
                    .putObject("persistentVolumeClaim")
                    .put("claimName", name);
        }
        Path file = Files.writeString(Scratch.folder().resolve("pod.json"), pod.toString());
        return cluster.kubectl("create", "--filename=" + file);
    }
}
