package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Pipeline")
@RestController
@RequestMapping("/api/v1/admin/pipeline")
@ConditionalOnRole(Role.API)
class PipelineController {

    private final PipelineProgress progress;
    private final IngestDeadLetters deadLetters;

    PipelineController(PipelineProgress progress, IngestDeadLetters deadLetters) {
        this.progress = progress;
        this.deadLetters = deadLetters;
    }

    @Operation(summary = "Show how far behind the router, the mirror, history and alarms are")
    @GetMapping
    Page<PipelineProgress.StageProgress> pipelineProgress() {
        return Page.of(progress.all());
    }

    @Operation(summary = "List the ingest entries that a stage could not use")
    @GetMapping("/{stage}/dead-letters")
    Page<IngestDeadLetters.IngestDeadLetter> listIngestDeadLetters(@PathVariable String stage, PageRequest page) {
        return page.slice(deadLetters.list(named(stage)), IngestDeadLetters.IngestDeadLetter::id);
    }

    @Operation(summary = "Discard a stage's dead letters")
    @DeleteMapping("/{stage}/dead-letters")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void discardIngestDeadLetters(@PathVariable String stage) {
        deadLetters.clear(named(stage));
    }

    private static PipelineStage named(String name) {
        return Stream.of(PipelineStage.values())
                .filter(stage -> WireNames.of(stage).equals(name))
                .findFirst()
                .orElseThrow(() -> Problem.notFound("pipeline stage", name));
    }
}
