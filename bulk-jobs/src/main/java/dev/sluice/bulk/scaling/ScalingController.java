package dev.sluice.bulk.scaling;

import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@ConditionalOnRole(Role.API)
@Tag(name = "Bulk administration")
class ScalingController {

    private final ScalingLog decisions;

    ScalingController(ScalingLog decisions) {
        this.decisions = decisions;
    }

    @Operation(summary = "List the coordinator's decisions, newest first")
    @GetMapping("/api/v1/admin/scaling-decisions")
    Page<ScalingLog.ScalingDecision> list(PageRequest page) {
        return decisions.newestFirst(page);
    }
}
