# CPack makes /usr under the builder's umask, and dpkg gives a folder that it makes the packed mode.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
