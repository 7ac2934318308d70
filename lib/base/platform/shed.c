#include "base/platform/platform.h"

#ifdef __linux__
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

static int shed_object(struct dl_phdr_info *object, size_t size, void *context)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		size_t start = object->dlpi_addr + segment->p_vaddr;
		size_t first = (start + page - 1) / page, end = (start + segment->p_filesz) / page;
		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && first < end)
			madvise((void *)(first * page), (end - first) * page, MADV_DONTNEED);
	}
	return 0;
}

void platform_shed_start(void)
{
	dl_iterate_phdr(shed_object, NULL);
}

#else
void platform_shed_start(void)
{
}
#endif
