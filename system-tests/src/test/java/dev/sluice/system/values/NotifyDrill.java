package dev.sluice.system.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.local.Ports;
import dev.sluice.testing.Api;
import dev.sluice.testing.Installation;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NotifyDrill {
    @Test
    void eachStepGoesOnceThroughAKillAndASiteWithNoPollerIsOffline() {
        try (Installation sluice = Installation.start()) {
            Site site = Site.on(sluice.admin(), "meter");
            Api admin = site.customer().admin();
            admin.put(
                            "/devices/far",
                            Map.of(
                                    "protocol",
                                    "modbus-tcp",
                                    "host",
                                    "127.0.0.1",
                                    "port",
                                    Ports.free(),
                                    "site",
                                    "nowhere"))
                    .ok();
            admin.send(
                            "PUT",
                            "/devices/far/points?addressing=wire",
                            "text/csv",
                            "name,table,address,type\np,holding,0,uint16\n")
                    .ok();
            try (Pager pager = Pager.of(site)) {
                site.rule("gone", "offline", "notify", List.of(pager.step("network", "0s")));
                site.rule(
                        "hot",
                        "above",
                        "threshold",
                        0,
                        "notify",
                        List.of(pager.step("crew", "0s"), pager.step("boss", "4s")));
                site.push("meter", "p", 1, 0);
                pager.await("crew", 1);

                sluice.node().kill();
                sluice.node().start();

                pager.await("boss", 1);
                assertThat(pager.await("network", 1).required("text").asString())
                        .contains("far was offline (no poller reports on it)");
                assertThat(site.api().all("/task-groups")).hasSize(3);
            }
        }
    }
}
