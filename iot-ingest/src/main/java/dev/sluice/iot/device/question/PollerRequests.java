package dev.sluice.iot.device.question;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Drivers;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.polling.LinkPoller;
import dev.sluice.iot.driver.polling.Poller;
import dev.sluice.iot.value.CentreClock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Takes the questions that this poller can answer, each on a thread of its own. */
@Component
@RunsOnEdge
@ConditionalOnRole(Role.POLLER)
class PollerRequests {

    private static final Logger log = LoggerFactory.getLogger(PollerRequests.class);

    private final QuestionSource centre;
    private final JsonMapper json;
    private final Poller poller;
    private final Drivers drivers;
    private final CentreClock clock;
    private final ExecutorService answering = Executors.newCachedThreadPool(Threads.named("question"));

    PollerRequests(QuestionSource centre, JsonMapper json, Poller poller, Drivers drivers, CentreClock clock) {
        this.centre = centre;
        this.json = json;
        this.poller = poller;
        this.drivers = drivers;
        this.clock = clock;
    }

    @Bean
    Loop questionIntake() {
        return Loop.every("question-intake", Duration.ofMillis(500), this::takeOpenQuestions);
    }

    private void takeOpenQuestions() {
        for (Question question : centre.openQuestions()) {
            String link = question.link();
            LinkPoller linkPoller =
                    link == null ? null : poller.linkPoller(link).orElse(null);
            boolean ours = link == null
                    ? drivers.find(question.protocol()).isPresent()
                    : linkPoller != null && linkPoller.serves(question.device(), question.revision());
            if (ours && centre.take(question.id())) {
                answering.execute(() -> centre.answer(question.id(), answer(question, linkPoller)));
            }
        }
    }

    private Question.Answer answer(Question question, @Nullable LinkPoller linkPoller) {
        try {
            Map<String, @Nullable Object> request = json.readValue(question.body(), new TypeReference<>() {});
            Object result = switch (question.kind()) {
                case DISCOVER_DEVICES -> drivers.require(question.protocol()).discover(Fields.of(request));
                case DISCOVER_POINTS ->
                    requireNonNull(linkPoller)
                            .use(question.device(), device -> device.session().discoverPoints());
                case TEST_READ -> TestReads.run(requireNonNull(linkPoller), question.device(), request, clock);
            };
            return Question.Answer.of(json.<JsonNode>valueToTree(result));
        } catch (DeviceException e) {
            return Question.Answer.of(
                    switch (e.kind()) {
                        case UNREACHABLE ->
                            Problem.of(502, "device-unreachable", "The device cannot be reached: " + e.reason() + ".");
                        case REFUSED, UNCONFIRMED ->
                            Problem.of(502, "device-refused", "The device refused: " + e.reason() + ".");
                        case INVALID, UNSUPPORTED -> Problem.conflict("This cannot be done: " + e.reason() + ".");
                        case WITHHELD -> Problem.unavailable("Try again: " + e.reason() + ".");
                    });
        } catch (Problem problem) {
            return Question.Answer.of(problem);
        } catch (RuntimeException | LinkageError e) {
            log.error("The {} driver failed on a {}", question.protocol(), question.kind(), e);
            return Question.Answer.of(
                    Problem.of(502, "driver-failed", "The driver failed. The poller's log has the cause."));
        }
    }
}
