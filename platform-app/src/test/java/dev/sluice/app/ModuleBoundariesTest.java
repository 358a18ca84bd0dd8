package dev.sluice.app;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.web.bind.annotation.RestController;

class ModuleBoundariesTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/dev/sluice/testing/"))
            .importPackages("dev.sluice");

    @Test
    void theTwoHalvesMeetOnlyInTheApplication() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("app")
                .definedBy("dev.sluice.app..")
                .layer("bulk")
                .definedBy("dev.sluice.bulk..")
                .layer("iot")
                .definedBy("dev.sluice.iot..")
                .optionalLayer("bacnet")
                .definedBy("dev.sluice.bacnet..")
                .layer("opcua")
                .definedBy("dev.sluice.opcua..")
                .layer("core")
                .definedBy("dev.sluice.core..")
                .layer("local")
                .definedBy("dev.sluice.local..")
                .whereLayer("app")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("bacnet")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("bulk")
                .mayOnlyBeAccessedByLayers("app")
                .whereLayer("iot")
                .mayOnlyBeAccessedByLayers("app", "bacnet", "opcua")
                .whereLayer("local")
                .mayOnlyBeAccessedByLayers("app")
                .check(PRODUCT);
    }

    @Test
    void gplCodeIsUsedOnlyByTheModuleThatABuildCanLeaveOut() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..bacnet..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("com.serotonin..")
                .check(PRODUCT);
    }

    @Test
    void routesExistOnlyOnApiNodes() {
        assertThat(controllersOutsideApiNodes(PRODUCT)).isEmpty();
        assertThat(controllersOutsideApiNodes(new ClassFileImporter().importClasses(OnWorkersToo.class)))
                .hasSize(1);
    }

    /** Drivers time their readings by the machine's clock, and the poller puts those on the installation's. */
    @Test
    void onlyDriversAndClocksReadTheMachinesClock() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "..clock..",
                        "..local..",
                        "..iot.edge",
                        "..edge.spool",
                        "..polling..",
                        "..modbus..",
                        "..mqtt..",
                        "..bacnet..",
                        "..opcua..")
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(LocalDateTime.class, "now")
                .check(PRODUCT);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(PRODUCT.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @RestController
    @ConditionalOnRole({Role.API, Role.WORKER})
    static class OnWorkersToo {}

    private static Stream<JavaClass> controllersOutsideApiNodes(JavaClasses classes) {
        return classes.stream()
                .filter(found ->
                        found.isAnnotatedWith(RestController.class) && !found.isAssignableTo(ErrorController.class))
                .filter(found -> found.tryGetAnnotationOfType(ConditionalOnRole.class)
                        .filter(roles -> List.of(roles.value()).equals(List.of(Role.API)))
                        .isEmpty());
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(PRODUCT.stream()
                        .map(JavaClass::getPackage)
                        .distinct()
                        .filter(found -> !found.isAnnotatedWith(NullMarked.class)))
                .isEmpty();
    }
}
