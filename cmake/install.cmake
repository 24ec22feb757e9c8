# What `cmake --install` and CPack deliver. The tree can be moved: it refers to itself by relative
# paths, and the presets are inside the executable.
include(GNUInstallDirs)

set(module_folder ${CMAKE_INSTALL_LIBDIR}/warploom)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE lib_from_bin)
set_target_properties(warploom PROPERTIES INSTALL_RPATH $ORIGIN/${lib_from_bin}/warploom)
# Libraries from modules or conda are then found without their environment.
set_target_properties(warploom warploom_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set(man_page ${PROJECT_BINARY_DIR}/warploom.1)
add_custom_command(OUTPUT ${man_page} DEPENDS warploom packaging/make-manual
  COMMAND ${PROJECT_SOURCE_DIR}/packaging/make-manual $<TARGET_FILE:warploom> ${man_page} VERBATIM)
add_custom_target(manual ALL DEPENDS ${man_page})

file(GLOB preset_files CONFIGURE_DEPENDS configs/*.ini)
list(TRANSFORM preset_files REPLACE ".*/(.*)\\.ini$" "\\1")
list(JOIN preset_files " " PRESETS)
configure_file(packaging/completion.bash completion.bash @ONLY)

install(TARGETS warploom)
install(TARGETS warploom_mpi DESTINATION ${module_folder})
install(FILES ${PROJECT_BINARY_DIR}/accel-sim.out TYPE BIN)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/completion.bash RENAME warploom
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY configs slurm traces DESTINATION ${CMAKE_INSTALL_DATADIR}/warploom
        USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The warploom developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
